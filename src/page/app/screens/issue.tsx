import type { VNode } from 'preact';
import type { Issue, StagedFile } from '../../../contracts/issue.ts';
import type { IssueChange } from '../../routes/issues.ts';
import { useSending } from '../answering.ts';
import { post } from '../api.ts';
import { useDraft } from '../draft.ts';
import { useLive } from '../live.ts';
import { Attachments } from '../parts/attachments.tsx';
import { Button, Field, Form } from '../parts/form.tsx';
import { Badge } from '../parts/labels.tsx';
import { Markdown } from '../parts/markdown.tsx';
import { Alert, Loaded } from '../parts/states.tsx';
import { useRequestId } from '../request-id.ts';
import { href } from '../route.ts';
import { useTitle } from '../title.ts';

export function IssueScreen({ to, number }: { to: string; number: string }): VNode {
  const path = `issues/${encodeURIComponent(to)}/${encodeURIComponent(number)}`;
  const live = useLive<Issue>(path);
  const [comment, setComment] = useDraft(`comment ${path}`);
  const { run, busy, error } = useSending();
  const issue = live.value;
  const id = useRequestId(comment, issue?.state, error);
  useTitle(`#${number} ${issue?.title ?? ''}`);

  async function change(what: Pick<IssueChange, 'state' | 'reason'>): Promise<void> {
    const body: IssueChange = { ...what, id, comment: comment.trim() || undefined };
    if (await run(async () => live.set(await post(path, body)))) setComment(undefined);
  }

  return (
    <>
      <h1>
        {issue?.title} <span class="quiet">#{number}</span>
      </h1>
      <Loaded live={live}>
        {({ state, reason, labels, assignees, body, attachments, comments }) => (
          <>
            <p class="quiet">
              <Badge tone={state === 'open' ? 'accent' : 'plain'}>
                {reason ? `closed as ${reason.replace('_', ' ')}` : state}
              </Badge>{' '}
              <a href={href('issues', to)}>{to}</a>
              {[...labels, ...assignees.map((login) => `@${login}`)].map((name) => ` · ${name}`)}
            </p>
            <article class="card" aria-label="The issue">
              <Post body={body} />
              <Attachments files={attachments as StagedFile[]} />
            </article>
            {comments.map(({ url, body }, at) => (
              <article class="card" key={url} aria-label={`Comment ${at + 1}`}>
                <Post body={body} />
              </article>
            ))}
            <Form onSubmit={() => change({})}>
              <Field label="Your comment" draft={[comment, setComment]} rows={4} required />
              <Alert text={error} />
              <div class="buttons">
                <Button primary disabled={busy}>
                  Comment
                </Button>
                {state === 'open' ? (
                  <>
                    <Button disabled={busy} onClick={() => change({ state: 'closed' })}>
                      Close as done
                    </Button>
                    <Button
                      disabled={busy}
                      onClick={() => change({ state: 'closed', reason: 'not_planned' })}
                    >
                      Close as not planned
                    </Button>
                  </>
                ) : (
                  <Button disabled={busy} onClick={() => change({ state: 'open' })}>
                    Reopen
                  </Button>
                )}
              </div>
            </Form>
          </>
        )}
      </Loaded>
    </>
  );
}

/** Renders an issue's body or a comment. The `<sub>` footer that oncely adds to its posts is shown in small print. */
function Post({ body }: { body: string }): VNode {
  const at = body.lastIndexOf('\n---\n<sub>');
  if (at < 0 || !body.endsWith('</sub>')) return <Markdown text={body} />;
  return (
    <>
      <Markdown text={body.slice(0, at)} />
      <div class="footer">
        <Markdown text={body.slice(at + '\n---\n<sub>'.length, -'</sub>'.length)} />
      </div>
    </>
  );
}
