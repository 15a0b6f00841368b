import { Backend, type ConnectOptions } from './backend.ts';
import { type EngineVerbs, engineVerbs } from './engine.ts';
import { type ExecutionVerbs, executionVerbs } from './executions.ts';
import { type IssueVerbs, issueVerbs } from './issues.ts';
import { KINDS, type KindVerbs } from './kinds.ts';

import { type VersionVerbs, versionVerbs } from './versions.ts';

export interface Oncely extends EngineVerbs, ExecutionVerbs, IssueVerbs, KindVerbs, VersionVerbs {
  /** Closes this client's connections. The background engine and its executions keep running. */
  close(): Promise<void>;
}

/** Creates an SDK client. Nothing is opened or started until a method needs it. The methods throw OncelyError. */
export async function connect(options: ConnectOptions = {}): Promise<Oncely> {
  return createVerbs(new Backend(options));
}

export function createVerbs(backend: Backend): Oncely {
  const executions = executionVerbs(backend);
  return {
    ...engineVerbs(backend),
    ...executions,
    ...(Object.assign({}, ...Object.values(KINDS).map((kind) => kind.verbs(backend))) as KindVerbs),
    ...issueVerbs(backend),

    ...versionVerbs(executions.show),

    close: () => backend.close(),
  };
}
