/** The stand-in's pull requests, and all else that only a work asks of GitHub. */

const REPO = '/repos/{owner}/{repo}';

export function pullRequests({ nextId }) {
  return {
    routes: {
      [`GET ${REPO}/pulls`]: ({ repo, query }) => [
        200,
        (repo.pulls ?? []).filter(({ head }) => head.label === query.get('head')),
      ],
      [`POST ${REPO}/pulls`]: ({ repo, body, base }) => {
        const [id, head] = [nextId(), { label: `${repo.path.split('/')[0]}:${body.head}` }];
        repo.pulls = [
          ...(repo.pulls ?? []),
          { id, head, number: id, body: body.body, html_url: `${base}/${repo.path}/pull/${id}` },
        ];
        return [201, repo.pulls.at(-1)];
      },
    },
    /** Answers a request that is outside the API. Returns whether it did. */
    serves: (_request, _response) => false,
  };
}
