/** Claude Code's hook protocol, which Codex speaks too: one JSON event on stdin, at most one JSON answer on stdout. */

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

/** The last is Codex's. */
export const EDIT_TOOLS = ['Edit', 'Write', 'MultiEdit', 'NotebookEdit', 'apply_patch'];

/** Each event that oncely answers, with the tools that it wants to hear of. */
export const HOOK_EVENTS: Record<string, { matcher?: string }> = {
  SessionStart: {},
  UserPromptSubmit: {},
  PreToolUse: { matcher: EDIT_TOOLS.join('|') },
};
