/**
 * Changes an issue's state, its fields and its marker, which is the hidden line in the body where oncely keeps its
 * records. One request changes them all, so an issue is never closed without a marker that records why.
 */
import type { Amendment } from '../../contracts/issue-state.ts';
import { readMarker, withMarker } from '../text/marker.ts';
import { deriveNextKey, type Write, type Written } from '../write.ts';
import type { Fields, HostedIssue } from './api.ts';
import { REASON_LABELS } from './close-reason.ts';
import type { Connection } from './connection.ts';
import { chooseFields, droppedFields, sameName } from './fields.ts';
import { type Posts, withEdit } from './posts.ts';
import { type Receipt, toReceipt, toWritten } from './receipt.ts';
import { entriesFor } from './source-labels.ts';
import { findWriteAuthor, writeOnce } from './write-once.ts';

export async function amend(
  connection: Connection,
  posts: Posts,
  write: Write,
  number: number,
  amendment: Amendment,
): Promise<Written> {
  const { key, author } = write;
  const { state, title, body, membership, fingerprints, withdrawn } = amendment;
  const { addLabels, removeLabels } = listLabelChanges(amendment, connection);
  const wanted = {
    labels: addLabels,
    assignees: amendment.assignees ?? [],
    milestone: amendment.milestone ?? undefined,
  };
  const earlier = (await findWriteAuthor(connection, `amend/${key}`)) ?? author;
  const before = await posts.fetch(number);
  // An earlier run made this change, but a delayed request or a person has since restored the older marker. The change
  // is made again under a new key, because a write with the old key would be skipped as done.
  if (membership && earlier !== author && !readMarker(before.body).marker?.edits.includes(key))
    return amend(connection, posts, { key: deriveNextKey(key), author }, number, amendment);
  const chosen = await chooseFields(connection, wanted, author);
  const labelled = await posts.relabel(write, before, chosen.labels, (label) =>
    removeLabels.some((name) => sameName(name, label.name)),
  );

  const fields: Fields = {
    title,
    state,
    assignees: amendment.assignees && chosen.assignees,
    milestone: amendment.milestone === null ? null : chosen.milestone,
  };
  const { text, marker } = readMarker(before.body);
  // The marker lists the labels that oncely copied from a document. If a person now adds one of those labels, the
  // label counts as the person's and is taken off the list.
  const given = entriesFor(addLabels, marker);
  if ((body ?? membership ?? fingerprints ?? withdrawn) !== undefined || given.length > 0) {
    const sourceLabels = marker?.sourceLabels?.filter((entry) => !given.includes(entry));
    const changed = { ...marker, ...membership, ...(fingerprints && { fingerprints }), sourceLabels };
    // If this undoes oncely's edit of an issue that a person wrote, the original text is restored exactly, without a
    // marker.
    const isForeign = body !== undefined && !withdrawn && !changed.key && !changed.fingerprints?.length;
    // When `oncely undo` withdraws an issue, the marker keeps the idempotency key that the issue was created with. If
    // a delayed request later creates the issue again, the matching key reveals the duplicate.
    fields.body = isForeign
      ? body
      : withMarker(body ?? text, withEdit(withdrawn ? { key: marker?.key, withdrawn } : changed, key));
  }
  const receipt = (issue: HostedIssue): Receipt =>
    toReceipt(issue, droppedFields(wanted, issue, connection.service.name));
  const found = (issue: HostedIssue): Receipt | undefined =>
    shows(issue, fields, key, connection) ? receipt(issue) : undefined;

  // The write is recorded even if there is nothing to change, so that a repeat does not overwrite later changes.
  const send = async (signal: AbortSignal): Promise<Receipt> =>
    found(labelled) ?? receipt(await posts.update(number, fields, signal));
  const find = async (): Promise<Receipt | undefined> => found(await posts.fetch(number));
  const there = fields.body === undefined ? undefined : found(labelled);
  return toWritten(await writeOnce(connection, { name: `amend/${key}`, author, send, find }, there));
}

/** Returns the labels to add and remove. On a tracker that stores no reason for closing, a label records the reason. */
function listLabelChanges(
  { state, withdrawn, addLabels = [], removeLabels = [] }: Amendment,
  { service }: Connection,
): Record<'addLabels' | 'removeLabels', string[]> {
  if (!state || state === 'completed' || withdrawn || service.keepsCloseReason)
    return { addLabels, removeLabels };
  const own = REASON_LABELS[state] ?? [];
  const others = Object.values(REASON_LABELS).filter((label) => label !== own);
  return { addLabels: addLabels.concat(own), removeLabels: [...removeLabels, ...others] };
}

function shows(issue: HostedIssue, fields: Fields, key: string, { service }: Connection): boolean {
  const {
    state,
    body,
    title = issue.title,
    assignees = issue.assignees,
    milestone = issue.milestone,
  } = fields;
  if (state && (state === 'open') !== (issue.state === 'open')) return false;
  if (body !== undefined)
    return body === issue.body || Boolean(readMarker(issue.body).marker?.edits.includes(key));
  const logins = (names: string[]): string =>
    names
      .map((name) => name.toLowerCase())
      .sort()
      .join();
  return (
    (!state ||
      !service.keepsCloseReason ||
      state === (issue.state === 'open' ? 'open' : (issue.reason ?? 'completed'))) &&
    title === issue.title &&
    logins(assignees) === logins(issue.assignees) &&
    milestone?.id === issue.milestone?.id
  );
}
