/**
 * Labels say which workflow and which call an encrypted message is meant for. Every user of the machine can reach the
 * embedded Temporal server, and can copy an encrypted message from one history into a call of their own. So the sender
 * adds a label as the last argument, which is encrypted together with the others, and the worker refuses a call that
 * its label does not describe. A call that was made without the key has no label.
 */

export interface Call {
  kind: 'start' | 'update' | 'activity' | 'result';
  workflowId: string;
  /** The workflow's type, the update's name or the activity's type. */
  name: string;
  /** The ID of the update or the activity. */
  id?: string;
}

export interface Label {
  /** `at` is when the call was made. For an activity and its result, it is when the workflow's run began. */
  oncelyLabel: Call & { at: number };
}

/** An activity has only one result, so its label and its value are put into one object. */
export type LabelledResult = Label & { value: unknown };

export const createLabel = (call: Call, at: number = Date.now()): Label => ({ oncelyLabel: { ...call, at } });

export const appendLabel = (args: unknown[], call: Call, at?: number): unknown[] => [
  ...args,
  createLabel(call, at),
];

/** Returns the label's time if `value` is a label for this very call, and otherwise undefined. */
export function matchLabel(value: unknown, call: Call): number | undefined {
  const label = (value as Partial<Label> | null | undefined)?.oncelyLabel;
  const fields = ['kind', 'workflowId', 'name', 'id'] as const;
  return fields.every((field) => label?.[field] === call[field]) ? label?.at : undefined;
}

export const MISSING_KEY =
  "This call was not made with the key in oncely's home. Connect with the address and the header that `oncely status` prints.";
