const TOPICS = 'cart login export search invoice upload session webhook report theme'.split(' ');
const DAY_MS = 86_400_000;

/** Fills a repository of the GitHub stand-in with people's issues and comments, dated over the last year. */
export function fill({ issues, comments, path }, url, counts) {
  const timeOf = (n, all) =>
    new Date(Date.now() - DAY_MS * (365 - (360 * n) / all)).toISOString().replace(/\.\d+/, '');
  const repository_url = `${url}/repos/${path}`;
  const first = issues.length;
  for (let number = first + 1; number <= first + counts.issues; number++) {
    issues.push({
      ...{ id: number, number, repository_url, url: `${repository_url}/issues/${number}` },
      ...{ title: `The ${TOPICS[number % 10]} fails in case ${number}`, body: 'It gives an error.' },
      ...{ state: 'open', labels: [], assignees: [], milestone: null, blockers: [], comments: 0 },
      html_url: `${url}/${path}/issues/${number}`,
      user: { login: 'outsider' },
      updated_at: timeOf(number - first, counts.issues),
    });
  }
  for (let id = 1; id <= counts.comments; id++) {
    const issue = issues[first + (id % counts.issues)];
    issue.comments++;
    comments.push({
      ...{ id, issue_url: issue.url, html_url: `${issue.html_url}#issuecomment-${id}` },
      ...{ body: 'Same here.', user: { login: 'outsider' }, updated_at: timeOf(id, counts.comments) },
    });
  }
}
