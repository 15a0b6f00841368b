/**
 * Translates the JSON events of Claude Code, Codex and opencode into one type. Unknown events and fields are ignored.
 */
import type { Usage } from '../../contracts/work.ts';
import type { Agent } from './agents.ts';

export interface AgentEvent {
  /** What the agent said or did, as a line for `oncely log`. */
  shown?: string;
  /**
   * The agent's answer so far. An empty string discards the earlier answer, which happens when the agent goes on to
   * use a tool.
   */
  answer?: string;
  /** The error that stopped the agent. A later answer or an empty error means that the agent has recovered. */
  error?: string;
  /** The tokens and cost since the previous event that reported any. */
  usage?: Usage;
  /** The agent has hit a usage limit. `resetsAt` is when the limit ends, if the agent said so. */
  limit?: { resetsAt?: number };
}

// biome-ignore lint/suspicious/noExplicitAny: another program's JSON, of which every field may be missing
type Json = any;

const sum = (...counts: unknown[]): number =>
  counts.reduce<number>((all, one) => all + (Number(one) || 0), 0);

const tool = (name: string, input: Json): string =>
  `> ${name} ${input?.command ?? input?.file_path ?? input?.filePath ?? input?.pattern ?? input?.path ?? ''}`.trim();

function claude({ type, message, rate_limit_info: limit, ...event }: Json): AgentEvent {
  if (type === 'rate_limit_event' && limit?.status === 'rejected' && !limit.isUsingOverage)
    return { limit: { resetsAt: limit.resetsAt * 1000 || undefined } };
  if (type === 'assistant') {
    const shown = (block: Json): string =>
      block.type === 'tool_use' ? tool(block.name, block.input) : block.text;
    return { shown: message.content.map(shown).filter(Boolean).join('\n') };
  }
  if (type !== 'result') return {};
  const { is_error, result, errors, subtype, usage, total_cost_usd, api_error_status } = event;
  return {
    ...(is_error
      ? { error: String(result || errors?.join('; ') || subtype) }
      : { answer: String(result ?? '') }),
    ...(is_error && api_error_status === 429 && { limit: {} }),
    usage: {
      inputTokens: sum(
        usage?.input_tokens,
        usage?.cache_creation_input_tokens,
        usage?.cache_read_input_tokens,
      ),
      outputTokens: sum(usage?.output_tokens),
      costUsd: total_cost_usd === undefined ? undefined : sum(total_cost_usd),
    },
  };
}

function codex({ type, item, usage, error, message }: Json): AgentEvent {
  if (type === 'turn.completed')
    return {
      error: '',
      usage: { inputTokens: sum(usage?.input_tokens), outputTokens: sum(usage?.output_tokens) },
    };
  if (type === 'turn.failed') return { error: String(error.message) };
  if (type === 'error') return { error: String(message), shown: String(message) };
  if (type === 'item.started' && item.type === 'command_execution')
    return { shown: `> ${item.command}`, answer: '' };
  if (type !== 'item.completed') return {};
  if (item.type === 'file_change')
    return { shown: `> edit ${item.changes.map(({ path }: Json) => path).join(' ')}` };
  return item.type === 'agent_message' ? { shown: String(item.text), answer: String(item.text) } : {};
}

function opencode({ type, part, error }: Json): AgentEvent {
  if (type === 'text') return { shown: String(part.text), answer: String(part.text) };
  if (type === 'tool_use') return { shown: tool(part.tool, part.state?.input), answer: '' };
  if (type === 'error') {
    // opencode 1 has an error's details in `data`, and opencode 2 has them in the error itself.
    const { message = error.name, statusCode, status = statusCode } = error.data ?? error;
    return { shown: String(message), error: String(message), ...(status === 429 && { limit: {} }) };
  }
  if (type !== 'step_finish') return {};
  const { input, output, reasoning, cache } = part.tokens;
  const usage = { inputTokens: sum(input, cache?.read, cache?.write), outputTokens: sum(output, reasoning) };
  return { usage: { ...usage, costUsd: sum(part.cost) } };
}

/**
 * Parses one line of an agent's stdout. A line that is not a JSON event, such as a wrapper script's message, only goes
 * to the log.
 */
export function parseEvent(line: string, output: NonNullable<Agent['output']>): AgentEvent {
  try {
    return { claude, codex, opencode }[output](JSON.parse(line));
  } catch {
    return { shown: line };
  }
}

/** Gives a function that takes stdout in chunks, and returns the events of the lines that each chunk completes. */
export function eventReader(output: NonNullable<Agent['output']>): (bytes: Uint8Array) => AgentEvent[] {
  const decoder = new TextDecoder();
  let rest = '';
  return (bytes) => {
    const lines = decoder.decode(bytes, { stream: true }).split('\n');
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? '';
    return lines.filter((line) => line.trim()).map((line) => parseEvent(line, output));
  };
}
