/** The type of an MCP tool, and the input fields that several tools share. */
import type { ToolAnnotations } from '@modelcontextprotocol/sdk/types.js';
import * as z from 'zod';
import { REPEAT_MINUTES } from '../client/agent/repeats.ts';
import type { AgentVerbs } from '../client/agent/verbs.ts';

export interface Call {
  agent: AgentVerbs;
  /** The agent session's name, from ONCELY_SESSION or from the MCP client, if either gave one. */
  session: string | undefined;
  /** This aborts when the MCP client cancels the call. */
  signal: AbortSignal;
}

export interface Tool<Input extends z.ZodObject = z.ZodObject, Output extends z.ZodObject = z.ZodObject> {
  name: string;
  description: string;
  annotations: ToolAnnotations;
  input: Input;
  output: Output;
  run(input: z.output<Input>, call: Call): Promise<z.input<Output>>;
}

export function tool<Input extends z.ZodObject, Output extends z.ZodObject>(
  definition: Tool<Input, Output>,
): Tool {
  return definition;
}

export const READS: ToolAnnotations = { readOnlyHint: true, openWorldHint: false };
export const ADDS: ToolAnnotations = { destructiveHint: false, idempotentHint: true, openWorldHint: false };

/** Builds an input field for a text that may be left out. */
export const optionalText = (description: string): z.ZodOptional<z.ZodString> =>
  z.string().optional().describe(description);

export const idempotencyKey = z
  .string()
  .min(1)
  .optional()
  .describe(
    `The same key always gives the first call's result. Without one, an identical call is a retry while the first is under way and for ${REPEAT_MINUTES} minutes after. To do the same thing again on purpose, give a new key.`,
  );

/**
 * The input field for how long a tool waits. It is at most 50 seconds, because Codex gives up on a tool after a minute.
 */
export const waitSeconds = (byDefault: number): z.ZodDefault<z.ZodNumber> =>
  z
    .number()
    .min(0)
    .max(50)
    .default(byDefault)
    .describe('How many seconds to wait for the result. The execution keeps running after that.');

export const sessionName = z
  .string()
  .min(1)
  .optional()
  .describe("This session's name, as oncely told it at the session's start.");

export const target = optionalText(
  "local, local:NAME, origin, github:OWNER/REPO or gitea:URL/OWNER/REPO. Default: the project's tracker.",
);
