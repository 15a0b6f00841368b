import { ApplicationFailure, type Context } from '@temporalio/activity';
import type { ActivityInterceptors, WorkerOptions } from '@temporalio/worker';
import { createLabel, type LabelledResult, MISSING_KEY, matchLabel } from '../src/contracts/labels.ts';
import { buildEncryptionOptions } from '../src/engine/encryption.ts';
import type { EngineKeys } from '../src/home/engine-keys.ts';
import { builtFile } from '../src/home/installation.ts';

export type WorkerEncryption = Pick<WorkerOptions, 'dataConverter' | 'interceptors'> &
  Required<Pick<WorkerOptions, 'workflowBundle'>>;

/**
 * Returns the worker's options that depend on whether histories are encrypted. They are on the embedded Temporal
 * server, and an external service has no keys.
 */
export function buildWorkerEncryption(keys: EngineKeys | undefined): WorkerEncryption {
  if (!keys) return { workflowBundle: { codePath: builtFile('workflows.js') } };
  const { dataConverter, interceptors } = buildEncryptionOptions(keys);
  return {
    workflowBundle: { codePath: builtFile('encrypted-workflows.js') },
    dataConverter: {
      ...dataConverter,
      failureConverterPath: builtFile('src/workflows/encrypted-failures.js'),
    },
    interceptors: { client: interceptors, activity: [checkActivityLabel] },
  };
}

/**
 * Runs an activity only if oncely's own workflow code scheduled it, and labels its result. Another user's worker can
 * take a workflow's task and schedule any activity, but cannot write its label (see contracts/labels.ts).
 */
function checkActivityLabel({ info }: Context): ActivityInterceptors {
  const call = {
    workflowId: info.workflowExecution?.workflowId ?? '',
    name: info.activityType,
    id: info.activityId,
  };
  return {
    inbound: {
      async execute(input, next): Promise<LabelledResult> {
        const at = matchLabel(input.args.at(-1), { kind: 'activity', ...call });
        if (at === undefined) throw ApplicationFailure.nonRetryable(MISSING_KEY, 'not_allowed');
        const value = await next({ ...input, args: input.args.slice(0, -1) });
        return { ...createLabel({ kind: 'result', ...call }, at), value };
      },
    },
  };
}
