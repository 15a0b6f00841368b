/** A client process. It carries out the campaign's requests, many at a time, until it is killed. */
import { messageOf } from '../src/contracts/errors.ts';
import type { Verbs } from './verbs.ts';

export interface Call {
  serial: number;
  verb: keyof Verbs;
  request: never;
}

export type Answer = 'ready' | { serial: number; value?: unknown; error?: string };

const [controlAddress] = process.argv.slice(2);
const verbs = controlAddress
  ? await (await import('./control/verbs.ts')).controlVerbs(controlAddress)
  : await (await import('./oncely-verbs.ts')).oncelyVerbs();
const send = (answer: Answer): unknown => process.send?.(answer);

process.on('disconnect', () => process.exit());
process.on('message', ({ serial, verb, request }: Call) => {
  verbs[verb](request).then(
    (value: unknown) => send({ serial, value }),
    (error: unknown) => {
      console.error(new Date(), verb, JSON.stringify(request), error);
      send({ serial, error: messageOf(error) });
    },
  );
});
send('ready');
