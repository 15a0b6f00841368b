/**
 * The proof of a change is what oncely learns by running the project's check itself, in a checkout that the agent never
 * wrote to. `questions.ts` has the rules, and this file has what the proof stores between two runs.
 */
import type { Concern, ProofVerdict } from '../../contracts/work.ts';

/** A version of the project's files. Two snapshots with the same `tree` have the same files, so one run serves both. */
export interface Snapshot {
  commit: string;
  tree: string;
}

/** A snapshot that takes the files in `paths` from one side of the change, and the other files from the other side. */
export interface Mixture extends Snapshot {
  paths: string[];
  /** From some of those files, only the part that holds tests or defines the check was taken. */
  isPartial: boolean;
}

/** What oncely can tell about a commit without running anything. */
export interface Examination {
  base: Snapshot;
  commit: Snapshot;
  /** The base, with the change's tests. It is absent if the change has no new or changed test. */
  newTests?: Mixture;
  /** The commit, with the base's tests and with what defined the check there. It is absent if neither has changed. */
  oldTests?: Mixture;
  /** The changed files that say how the tests are run, such as `package.json` with a new test script. */
  runnerFiles: string[];
  newFiles: string[];
  /** The repository has git hooks that must accept the commit. */
  hasHooks: boolean;
  concerns: Concern[];
}

/** What one run is for. All but `hooks` run the check, on the snapshot that the `Examination` has under that name. */
export type Question = 'hooks' | 'base' | 'commit' | 'newTests' | 'oldTests';

export interface Run extends Snapshot {
  question: Question;
  /** The result is stored under this key. */
  key: string;
  /**
   * The checkout lacks the dependencies for this question, so the set-up runs first, on this commit. Only a set-up on
   * the base gets the credentials of the user's registries. A later one finds the base's packages in the cache.
   */
  setUp?: { commit: string; isBase: boolean };
}

export interface RunResult {
  passed: boolean;
  /** How the command ended, in words. */
  how: string;
  /** The ID of the command. */
  command: string;
  /** The command was the set-up, which failed before the run could begin. */
  isSetup?: boolean;
  /** The run failed, but showed no failure that the base's run does not show too. */
  failsLikeBase?: boolean;
  /** The run failed only because the tests cover too little of the code. */
  lacksCoverage?: boolean;
  /** The sandbox refused the run a connection. */
  wasCutOff?: boolean;
  /** The tracked files that the run changed, although oncely had already committed such changes once. */
  keepsChanging?: string[];
}

export type Results = Record<string, RunResult | undefined>;

/** What the runs have shown about one commit. */
export interface Evidence {
  commit: string;
  /** The verdict, if there is no concern. */
  shown: Exclude<ProofVerdict, 'doubtful'>;
  concerns: Concern[];
  /** One sentence for each question that was answered, with the commands that repeat it. */
  lines: string[];
  newFiles: string[];
}

/** The proof's part of a work's stored details. */
export interface ProofFacts {
  examination?: Examination;
  results?: Results;
  /** The ID of the last command whose result was recorded. */
  recorded?: string;
  /** The commit at which the clean checkout was set up, and the untracked paths that the set-up made there. */
  cleanCheckout?: { setUpAt: string; kept: string[] };
  /** The base commit whose set-up filled the caches of the clean checkout's sandbox, and whether that set-up passed. */
  baseSetup?: { commit: string; passed: boolean };
  /** The runs whose changes to tracked files oncely has committed since the agent last ran. */
  mendedBy?: Question[];
  evidence?: Evidence;
  /** The kinds of concern that the agent has been told of. Each kind goes back to it only once. */
  raised?: Concern['kind'][];
  /** The agent's answer to the concerns. */
  explanation?: string;
  /** The reviewer's latest objection. It is removed when the reviewer approves. */
  objection?: string;
  /**
   * The concerns that were read from the pull request while the work was at `commit`: red CI, and what an earlier work
   * raised and this one could not examine again.
   */
  onPullRequest?: { commit?: string; concerns: Concern[] };
}
