/**
 * Records which labels oncely copied from a document. Such a label looks as if the user had added it, but must not
 * make `oncely watch` start an agent. The record is kept in the marker, a hidden line in the body. Each entry
 * there says something like "the second addition of this label was oncely's". Any machine can thus tell whether a
 * person made the latest addition.
 */
import { digest } from '../../contracts/digest.ts';
import type { Marker } from '../text/marker.ts';
import type { Named } from './api.ts';
import type { TimelineEvent } from './backlog-api.ts';
import { foldName, sameName } from './fields.ts';

const entryPrefix = (label: string): string => `${digest('label', foldName(label))}_`;

const countAddings = (label: string, events: TimelineEvent[]): number =>
  events.filter((event) => event.kind === 'label' && sameName(event.label, label)).length;

/**
 * Returns the marker entries for those of the `added` labels that came from a document. `events` is the issue's
 * timeline so far.
 */
export function markSourceLabels(
  added: Named[],
  sourceLabels: string[] = [],
  events: TimelineEvent[] = [],
): string[] {
  return sourceLabels
    .filter((label) => added.some(({ name }) => sameName(name, label)))
    .map((label) => `${entryPrefix(label)}${countAddings(label, events) + 1}`);
}

/** Returns true if the label was last added by oncely, from a document. */
export function wasAddedFromSource(
  label: string,
  marker: Marker | undefined,
  events: TimelineEvent[],
): boolean {
  return Boolean(marker?.sourceLabels?.includes(`${entryPrefix(label)}${countAddings(label, events)}`));
}

/** Returns the entries of `marker.sourceLabels` that are about these labels. */
export function entriesFor(labels: string[], marker: Marker | undefined): string[] {
  return (marker?.sourceLabels ?? []).filter((entry) =>
    labels.some((label) => entry.startsWith(entryPrefix(label))),
  );
}
