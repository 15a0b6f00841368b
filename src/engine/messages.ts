/**
 * Encrypts a whole request to Temporal, and decrypts a whole response, for callers that have no codec of their own.
 * Messages are in the JSON form of Temporal's API, in which bytes are base64 strings. They are changed in place.
 */
import { randomUUID } from 'node:crypto';
import type { Payload } from '@temporalio/common';
import { type Call, createLabel, type LabelledResult } from '../contracts/labels.ts';
import type { EngineKeys } from '../home/engine-keys.ts';
import { decrypt, encrypt, fromBase64, mapValues, toBase64 } from './encryption.ts';

interface JsonPayload {
  metadata?: Record<string, string>;
  data?: string;
}

interface Payloads {
  payloads?: JsonPayload[];
}

/** The fields of Temporal's many message types that this file uses. */
export interface Message extends JsonPayload, Payloads {
  workflowId?: string;
  workflowType?: { name?: string };
  activityId?: string;
  activityType?: { name?: string };
  input?: Payloads;
  workflowExecution?: { workflowId?: string };
  request?: { meta?: { updateId?: string }; input?: { name?: string; args?: Payloads } };
  encodedAttributes?: JsonPayload;
  taskToken?: string;
  workflowTask?: Message;
}

const LABEL_START = '{"oncelyLabel":';

export const toJsonPayload = (value: unknown): JsonPayload => ({
  metadata: { encoding: toBase64('json/plain') },
  data: toBase64(JSON.stringify(value ?? null)),
});

/**
 * Encrypts every payload, after adding a label (see contracts/labels.ts) to each start, update and activity in the
 * request. If a worker sends the request, `caller` is the ID of the workflow that schedules the activities.
 */
export function encryptRequest(keys: EngineKeys, request: object, caller?: string): void {
  const withLabel = (args: Payloads | undefined, call: Call): Payloads => ({
    payloads: [...(args?.payloads ?? []), toJsonPayload(createLabel(call))],
  });
  visit(request, (message) => {
    const {
      workflowId,
      workflowType,
      workflowExecution,
      activityId,
      activityType,
      request: update,
    } = message;
    if (caller && activityId && activityType?.name)
      message.input = withLabel(message.input, {
        kind: 'activity',
        workflowId: caller,
        name: activityType.name,
        id: activityId,
      });
    if (workflowId && workflowType?.name)
      message.input = withLabel(message.input, { kind: 'start', workflowId, name: workflowType.name });
    if (workflowExecution?.workflowId && update?.input?.name) {
      const id = update.meta?.updateId || randomUUID();
      const call = { workflowId: workflowExecution.workflowId, name: update.input.name, id };
      update.meta = { ...update.meta, updateId: id };
      update.input.args = withLabel(update.input.args, { kind: 'update', ...call });
    }
  });
  convertPayloads(request, (payloads) => encrypt(keys, payloads));
}

/** Decrypts every payload, and removes the labels. Failures get their messages back. */
export function decryptResponse(keys: EngineKeys, response: object): void {
  convertPayloads(response, (payloads) => decrypt(keys, payloads).flatMap(removeLabel));
  visit(response, (failure) => {
    const { encodedAttributes } = failure;
    if (!encodedAttributes?.data || encodedAttributes.metadata?.encoding !== toBase64('json/plain')) return;
    const { message, stack_trace: stackTrace } =
      JSON.parse(fromBase64(encodedAttributes.data).toString()) ?? {};
    if (typeof message === 'string')
      Object.assign(failure, { message, stackTrace, encodedAttributes: undefined });
  });
}

function removeLabel(payload: Payload): Payload[] {
  const data = Buffer.from(payload.data ?? []);
  if (data.toString('utf8', 0, LABEL_START.length) !== LABEL_START) return [payload];
  const { oncelyLabel, value = null }: LabelledResult = JSON.parse(data.toString());
  return oncelyLabel.kind === 'result' ? [{ ...payload, data: Buffer.from(JSON.stringify(value)) }] : [];
}

/** Applies `change` to each list of payloads in the message, and to each payload that is not in a list. */
function convertPayloads(root: object, change: (payloads: Payload[]) => Payload[]): void {
  const convert = (list: JsonPayload[]): JsonPayload[] =>
    change(
      list.map(({ metadata, data }) => ({
        metadata: mapValues(metadata, fromBase64),
        data: fromBase64(data ?? ''),
      })),
    ).map(({ metadata, data }) => ({ metadata: mapValues(metadata, toBase64), data: toBase64(data ?? '') }));
  visit(root, (message) => {
    if (Array.isArray(message.payloads)) message.payloads = convert(message.payloads);
    else if (typeof message.metadata?.encoding === 'string') Object.assign(message, convert([message])[0]);
  });
}

/**
 * Calls `use` for each object in a message, parents first. It does not enter lists of payloads. It also leaves out
 * search attributes (`indexedFields`), which the server has to read.
 */
function visit(value: unknown, use: (message: Message) => void): void {
  if (typeof value !== 'object' || value === null) return;
  use(value);
  for (const [name, child] of Object.entries(value)) {
    if (name !== 'indexedFields' && !(name === 'payloads' && Array.isArray(child))) visit(child, use);
  }
}
