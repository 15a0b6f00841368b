import { union } from '../../contracts/collections.ts';
import { digest } from '../../contracts/digest.ts';
import { OncelyError } from '../../contracts/errors.ts';
import type { LocalIssue, LocalIssues } from '../../store/local-issues.ts';
import type { Background, Backlog, OpenIssue } from '../backlog.ts';
import { parseBlockers, saysTracking } from '../text/relations.ts';
import { hasLabel } from './issue.ts';

/**
 * The local tracker, as a watch sees it. Anyone who can label a local issue has access to the store, so every label
 * that a person adds may start a work. No claim comment is needed, because the store records each work.
 */
export class LocalBacklog implements Backlog {
  readonly #issues: LocalIssues;
  readonly #urlOf: (number: number) => string;
  #all: Promise<LocalIssue[]> | undefined;

  constructor(issues: LocalIssues, urlOf: (number: number) => string) {
    this.#issues = issues;
    this.#urlOf = urlOf;
  }

  async changes(): ReturnType<Backlog['changes']> {
    this.#all = undefined;
    return { cursor: {}, numbers: 'all' };
  }

  async labelled(label: string): Promise<OpenIssue[]> {
    return (await this.#readAll())
      .filter(({ state, labels }) => state === 'open' && hasLabel(labels, label))
      .map((issue) => this.#shown(issue));
  }

  async openIssue(number: number): Promise<OpenIssue | undefined> {
    const [issue] = await this.#issues.read(number);
    return issue?.state === 'open' ? this.#shown(issue) : undefined;
  }

  async background(number: number, label: string | undefined): Promise<Background> {
    const [issue] = await this.#issues.read(number);
    if (!issue) throw new OncelyError('not_found', `The local tracker has no issue ${number}.`);
    const blockers = [];
    for (const other of union(issue.blockedBy ?? [], parseBlockers(issue.body)))
      if (other !== number && (await this.openIssue(other))) blockers.push(`#${other}`);
    const name = label?.toLowerCase();
    const removals = issue.removedLabels?.filter((removed) => removed.toLowerCase() === name).length ?? 0;
    const fromSource = hasLabel(issue.sourceLabels ?? [], name ?? '');
    return {
      request:
        name === undefined
          ? undefined
          : { id: digest(number, name, removals), allowed: !fromSource, fromSource },
      blockers,
      tracking:
        saysTracking(issue.body, issue.labels) ||
        (await this.#readAll()).some(({ parent }) => parent === number),
    };
  }

  async claim(): Promise<boolean> {
    return true;
  }

  /** Reads all issues. The result is cached until the watch next calls `changes`. */
  #readAll(): Promise<LocalIssue[]> {
    this.#all ??= this.#issues.read();
    return this.#all;
  }

  #shown({ number, title, labels }: LocalIssue): OpenIssue {
    return { number, url: this.#urlOf(number), title, labels };
  }
}
