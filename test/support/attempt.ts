import { asyncLocalStorage } from '@temporalio/activity';
import { interceptActivity } from '../../worker/interceptor.ts';

/** Does `activity` as a worker would, in this process. `info` is what Temporal would say of the attempt. */
export function attempt(store, { client, info }, activity) {
  const context = {
    client,
    info,
    cancellationSignal: new AbortController().signal,
    log: { info() {}, error() {} },
  };
  return asyncLocalStorage.run(context, () =>
    interceptActivity(store, context).inbound.execute({}, activity),
  );
}
