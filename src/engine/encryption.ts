/**
 * Encrypts payloads, which are the values in Temporal's messages, for the embedded server. A list of payloads, such as
 * a call's arguments, is encrypted as a whole into one payload. Nobody without the key can then combine parts of two
 * lists, or separate the arguments from their label (see contracts/labels.ts).
 */
import { createCipheriv, createDecipheriv, randomBytes, randomUUID } from 'node:crypto';
import type { WorkflowClientInterceptor } from '@temporalio/client';
import type { Payload, PayloadCodec } from '@temporalio/common';
import { appendLabel } from '../contracts/labels.ts';
import type { EngineKeys } from '../home/engine-keys.ts';

const CIPHER = 'aes-256-gcm';
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/** A payload's metadata in base64, and the length of its data. */
type Entry = [metadata: Record<string, string>, length: number];

export const toBase64 = (bytes: Uint8Array | string): string => Buffer.from(bytes).toString('base64');
export const fromBase64 = (text: string): Buffer => Buffer.from(text, 'base64');

export const mapValues = <From, To>(
  record: Record<string, From> | null | undefined,
  change: (value: From) => To,
): Record<string, To> =>
  Object.fromEntries(Object.entries(record ?? {}).map(([name, value]) => [name, change(value)]));

export function encrypt(keys: EngineKeys, payloads: Payload[]): Payload[] {
  if (payloads.length === 0) return [];
  // The plain text is one line of JSON that describes the payloads, followed by their data.
  const entries = payloads.map(
    ({ metadata, data }): Entry => [mapValues(metadata, toBase64), data?.length ?? 0],
  );
  const plain = [Buffer.from(`${JSON.stringify(entries)}\n`), ...payloads.flatMap(({ data }) => data ?? [])];
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv(CIPHER, Buffer.from(keys.encryption, 'hex'), nonce);
  const data = Buffer.concat([
    nonce,
    cipher.update(Buffer.concat(plain)),
    cipher.final(),
    cipher.getAuthTag(),
  ]);
  return [{ metadata: { encoding: Buffer.from('binary/encrypted') }, data }];
}

/**
 * Reverses `encrypt`. Anything that was not encrypted with these keys becomes one empty value. Throwing instead would
 * let a stranger's message block a workflow for good, because Temporal would deliver it again and again.
 */
export function decrypt(keys: EngineKeys, payloads: Payload[]): Payload[] {
  if (payloads.length === 0) return [];
  const plain = payloads.length === 1 && decryptBytes(keys, payloads[0]?.data ?? new Uint8Array());
  if (!plain) return [{ metadata: { encoding: Buffer.from('binary/null') } }];
  let end = plain.indexOf('\n') + 1;
  const entries: Entry[] = JSON.parse(plain.toString('utf8', 0, end));
  // Each value is copied, because a Buffer can be a view of a pool that would be sent whole to the workflow's thread.
  return entries.map(([metadata, length]) => {
    end += length;
    return {
      metadata: mapValues(metadata, (value) => new Uint8Array(fromBase64(value))),
      data: new Uint8Array(plain.subarray(end - length, end)),
    };
  });
}

function decryptBytes(keys: EngineKeys, data: Uint8Array): Buffer | undefined {
  if (data.length < NONCE_BYTES + TAG_BYTES) return undefined;
  const decipher = createDecipheriv(
    CIPHER,
    Buffer.from(keys.encryption, 'hex'),
    data.subarray(0, NONCE_BYTES),
  );
  decipher.setAuthTag(data.subarray(-TAG_BYTES));
  try {
    return Buffer.concat([decipher.update(data.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]);
  } catch {
    return undefined;
  }
}

/** Adds a label to each start and update that a Temporal client sends. */
const labelCalls: WorkflowClientInterceptor = {
  startWithDetails(input, next) {
    const { workflowType: name, options } = input;
    const args = appendLabel(options.args, { kind: 'start', workflowId: options.workflowId, name });
    return next({ ...input, options: { ...options, args } });
  },
  startUpdate(input, next) {
    const { updateName: name, workflowExecution, options } = input;
    const id = options.updateId ?? randomUUID();
    const args = appendLabel(input.args, {
      kind: 'update',
      workflowId: workflowExecution.workflowId,
      name,
      id,
    });
    return next({ ...input, args, options: { ...options, updateId: id } });
  },
  startUpdateWithStart(input, next) {
    const { workflowType, workflowStartOptions: start, updateName, updateOptions } = input;
    const { workflowId } = start;
    const id = updateOptions.updateId ?? randomUUID();
    const args = appendLabel(start.args, { kind: 'start', workflowId, name: workflowType });
    return next({
      ...input,
      workflowStartOptions: { ...start, args },
      updateArgs: appendLabel(input.updateArgs, { kind: 'update', workflowId, name: updateName, id }),
      updateOptions: { ...updateOptions, updateId: id },
    });
  },
};

export interface EncryptionOptions {
  dataConverter?: { payloadCodecs: PayloadCodec[] };
  interceptors?: { workflow: WorkflowClientInterceptor[] };
}

/** Returns the options that make a Temporal client encrypt and label its calls. An external service has no keys. */
export function buildEncryptionOptions(keys: EngineKeys | undefined): EncryptionOptions {
  if (!keys) return {};
  const codec: PayloadCodec = {
    encode: async (payloads) => encrypt(keys, payloads),
    decode: async (payloads) => decrypt(keys, payloads),
  };
  return { dataConverter: { payloadCodecs: [codec] }, interceptors: { workflow: [labelCalls] } };
}
