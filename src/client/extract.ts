/** Has an agent split a source. Its answer is recorded in the ledger, so the same text is never asked about twice. */
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { digest } from '../contracts/digest.ts';
import { OncelyError } from '../contracts/errors.ts';
import { hasEnded } from '../contracts/execution.ts';
import { readSource } from '../sources/read.ts';
import type { Reading, ReadOptions, Source } from '../sources/reading.ts';
import { findExecution } from '../store/executions.ts';
import { readEntry, recordResult } from '../store/ledger.ts';
import { credentialsOf, findAgent } from '../work/agents.ts';
import { listIn } from '../work/answers.ts';
import { type QuotedFinding, quotedFindingsOf, splitByQuotes } from '../work/extraction.ts';
import { asData, promptFor } from '../work/prompts.ts';
import { outputOf } from '../work/steps.ts';
import type { Backend } from './backend.ts';
import { command } from './command.ts';
import { readChecked } from './lifecycle.ts';
import { waitFor } from './wait.ts';

const ANSWER_BYTES = 4 * 1024 * 1024;

export function extractingReader(backend: Backend, agent: string, dryRun: boolean): typeof readSource {
  return async (source: Source, options: ReadOptions = {}): Promise<Reading> => {
    const reading = await readSource(source, { ...options, one: true });
    const [whole] = reading.findings;
    if (!whole) return reading;
    const text = whole.text.includes(whole.title) ? whole.text : `${whole.title}\n\n${whole.text}`;
    return {
      ...reading,
      ...splitByQuotes(whole, text, await askAgent(backend, agent, text, dryRun), agent),
    };
  };
}

async function askAgent(
  backend: Backend,
  name: string,
  text: string,
  dryRun: boolean,
): Promise<QuotedFinding[]> {
  const agent = await findAgent(backend.home, name);
  const store = await backend.store();
  const key = `extract-${digest(name, text.replace(/\s+/g, ' ').trim())}`;
  const recorded = (await readEntry(store, key))?.result;
  if (recorded) return JSON.parse(recorded);
  if (dryRun)
    throw new OncelyError(
      'bad_input',
      'A dry run starts no agent. Leave out --dry-run and --yes: the run then waits for your review.',
    );

  const answerOf = async (id: string): Promise<unknown[] | undefined> => {
    const { passed, stdout } = await outputOf(store, id, ANSWER_BYTES);
    return passed ? listIn(stdout, 'findings') : undefined;
  };
  // An earlier caller may have died while the agent ran. Only an attempt that ended without an answer is made again.
  for (let attempt = 1; ; attempt++) {
    const id = `${key}-${attempt}`;
    const earlier = await findExecution(store, id);
    if (!earlier) {
      const cwd = join(backend.home.root, 'extract');
      await mkdir(cwd, { recursive: true });
      backend.notify(`Asking ${name} for the findings`);
      const input = await promptFor(backend.home, 'extract', { source: asData('The text', text) });
      const env = [...credentialsOf(agent, process.env), 'ONCELY_PHASE=extract'];
      await command
        .verbs(backend)
        .exec({ id, command: agent.command, cwd, env, input, timeout: '30m', detach: true })
        .catch((error: unknown) => {
          if (!(error instanceof OncelyError && error.code === 'id_conflict')) throw error;
        });
    }
    await readChecked(backend, id);
    await waitFor(backend, id);
    const list = await answerOf(id);
    if (list) {
      const entry = { key, owner: id, author: id, sends: attempt, lease_until: 0, result: null };
      return JSON.parse((await recordResult(store, entry, quotedFindingsOf(list))).result ?? '[]');
    }
    if (!earlier || !hasEnded(earlier.execution.state)) {
      throw new OncelyError(
        'work_failed',
        `${name} gave no JSON list of findings, and nothing was filed. See: oncely log ${id}`,
      );
    }
  }
}
