import type { IssueRef } from '../../contracts/issue.ts';
import type { PullRequests } from '../pull-requests.ts';
import { withFooter } from '../text/body.ts';
import { compose } from '../text/compose.ts';
import { readMarker, withMarker } from '../text/marker.ts';
import type { Draft, Write } from '../tracker.ts';
import type { Connection } from './connection.ts';
import { writeOnce } from './write-once.ts';

export class HostedPullRequests implements PullRequests {
  readonly #connection: Connection;

  constructor(connection: Connection) {
    this.#connection = connection;
  }

  async open({ key, author }: Write, head: string, base: string, draft: Draft): Promise<IssueRef> {
    const { api, host } = this.#connection;
    const { title, first } = await compose(draft, 'issue', [], host);
    const body = withMarker(withFooter(first.text, draft.footer), { key });
    const { result } = await writeOnce(this.#connection, {
      name: `pull/${key}`,
      author,
      send: (signal) => api.pullRequests.create({ head, base, title, body }, signal),
      find: async () =>
        (await api.pullRequests.from(head)).find((pull) => readMarker(pull.body).marker?.key === key),
    });
    return { number: result.number, url: result.url };
  }
}
