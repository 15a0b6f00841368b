/**
 * The hook protocol of Claude Code, which Codex uses too: one JSON event on stdin, and at most one JSON reply on
 * stdout.
 */

export interface HookEvent {
  hook_event_name?: string;
  session_id?: string;
  transcript_path?: string | null;
  scratchpad_dir?: string;
  prompt?: string;
  tool_name?: string;
}

export interface HookAnswer {
  hookEventName: string;
  additionalContext?: string;
  permissionDecision?: 'deny';
  permissionDecisionReason?: string;
}

/** The names of the tools that edit files. `apply_patch` belongs to Codex, and the others to Claude Code. */
export const EDIT_TOOLS = ['Edit', 'Write', 'MultiEdit', 'NotebookEdit', 'apply_patch'];

/** The hook events that oncely handles. `matcher` limits an event to certain tools. */
export const HOOK_EVENTS: Record<string, { matcher?: string }> = {
  SessionStart: {},
  UserPromptSubmit: {},
  PreToolUse: { matcher: EDIT_TOOLS.join('|') },
};
