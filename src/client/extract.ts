/**
 * Implements `--extract-with`, which has a coding agent split a document into findings (the items that may become
 * issues). The agent answers with a quotation from the document for each finding.
 */
import { digest } from '../contracts/digest.ts';
import { badInput } from '../contracts/errors.ts';
import { readSource } from '../sources/read.ts';
import type { Reading, ReadOptions, Source } from '../sources/reading.ts';
import { parseQuotedFindings, type QuotedFinding, splitByQuotes } from '../work/agent/extraction.ts';
import { askOnce, recordedAnswer } from './ask-agent.ts';
import type { Backend } from './backend.ts';

export function extractingReader(backend: Backend, agent: string, dryRun: boolean): typeof readSource {
  return async (source: Source, options: ReadOptions = {}): Promise<Reading> => {
    const reading = await readSource(source, { ...options, one: true });
    const [whole] = reading.findings;
    if (!whole) return reading;
    const text = whole.text.includes(whole.title) ? whole.text : `${whole.title}\n\n${whole.text}`;
    const split = splitByQuotes(whole, text, await askAgent(backend, agent, text, dryRun), agent);
    const omissions = reading.notes.filter((note) => note.startsWith('Left out'));
    return { ...reading, ...split, outline: undefined, notes: [...split.notes, ...omissions] };
  };
}

async function askAgent(
  backend: Backend,
  name: string,
  text: string,
  dryRun: boolean,
): Promise<QuotedFinding[]> {
  const key = `extract-${digest(name, text.replace(/\s+/g, ' ').trim())}`;
  if (!dryRun) return askOnce(backend, { agent: name, phase: 'extract', key, text }, parseQuotedFindings);
  const recorded = await recordedAnswer<QuotedFinding>(backend, name, key);
  if (recorded) return recorded;
  throw badInput(
    'A dry run starts no agent. Leave out --dry-run and --yes: the run then waits for your review.',
  );
}
