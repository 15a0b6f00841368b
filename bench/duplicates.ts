/**
 * How well duplicates are found among real reports. GITBUGS names the `NAME_bugs.csv` files of GitBugs, with commas
 * between them. Each has its `NAME_bugs-combined.csv` beside it. See docs/duplicates.md.
 */
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { parse } from 'csv-parse/sync';
import { test } from 'vitest';
import { createComparer } from '../src/filing/identity/duplicates.ts';

const rowsOf = (path) => parse(readFileSync(path), { columns: true, bom: true });
const asFinding = ({ number, title, body }) => ({ index: number, title, text: body });
const share = (count, all) => `${count} of ${all} (${((100 * count) / all).toFixed(1)}%)`;

/** The reports, oldest first. Each has the `partners` that it was marked as a duplicate of, or that were of it. */
function readReports(path) {
  const reports = new Map();
  for (const { 'Issue id': id, Summary: title, Description: body, Resolution } of rowsOf(path)) {
    const marked = /duplicate/i.test(Resolution);
    reports.set(Number(id), { number: Number(id), title, body, marked, partners: new Set() });
  }
  for (const { 'Issue id': id, 'Duplicate id': others } of rowsOf(path.replace(/\.csv$/, '-combined.csv'))) {
    for (const other of others.split(',').map(Number)) {
      if (!reports.has(other) || !reports.has(Number(id))) continue;
      reports.get(other).partners.add(Number(id));
      reports.get(Number(id)).partners.add(other);
    }
  }
  return [...reports.values()].sort((a, b) => a.number - b.number);
}

/** Plain TF-IDF cosine, with the title counted three times and camelCase split. Gives the first three for a report. */
function baselineOf(reports) {
  const counts = reports.map(({ title, body }) => {
    const text = `${title} ${title} ${title} ${body}`.replace(/([a-z])([A-Z])/g, '$1 $2').toLowerCase();
    const own = new Map();
    for (const word of text.match(/[a-z\d]+/g) ?? []) own.set(word, (own.get(word) ?? 0) + 1);
    return own;
  });
  const uses = new Map();
  for (const own of counts) for (const word of own.keys()) uses.set(word, (uses.get(word) ?? 0) + 1);
  const vectors = counts.map((own) => {
    const weights = [...own].map(([word, count]) => [
      word,
      (1 + Math.log(count)) * Math.log(reports.length / uses.get(word)),
    ]);
    const length = Math.hypot(...weights.map(([, weight]) => weight));
    return new Map(weights.map(([word, weight]) => [word, weight / length]));
  });
  return (query) => {
    const own = [...vectors[reports.indexOf(query)]];
    const cosine = (at) =>
      own.reduce((sum, [word, weight]) => sum + weight * (vectors[at].get(word) ?? 0), 0);
    return reports
      .map(({ number }, at) => ({ number, score: number === query.number ? -1 : cosine(at) }))
      .sort((a, b) => b.score - a.score)
      .slice(0, 3);
  };
}

const paths = (process.env.GITBUGS ?? '').split(',');

test.skipIf(!process.env.GITBUGS).for(paths)('the duplicates of %s', async (path) => {
  const reports = readReports(path);
  const queries = reports.filter(({ number, partners }) => [...partners].some((other) => other < number));
  const baseline = baselineOf(reports);
  const found = { suggested: 0, baseline: 0, named: 0, other: 0 };
  for (const query of queries) {
    const isPartner = ({ number }) => query.partners.has(number);
    const compare = await createComparer(
      reports.filter((report) => report !== query),
      [asFinding(query)],
    );
    const { similar, duplicateOf } = compare(asFinding(query));
    found.suggested += similar.some(isPartner);
    found.baseline += baseline(query).some(isPartner);
    if (duplicateOf) found[isPartner(duplicateOf.issue) ? 'named' : 'other']++;
  }

  // Each report is filed in its turn, after all older ones.
  const compare = await createComparer([], reports.map(asFinding));
  const unmarked = reports.filter(({ marked, partners }) => !marked && partners.size === 0);
  const alarms = unmarked.flatMap((report) => {
    const { duplicateOf } = compare(asFinding(report));
    return duplicateOf ? `${report.title}\n    ${duplicateOf.title}` : [];
  });
  if (process.env.GITBUGS_ALARMS) console.log(alarms.join('\n'));
  console.log(`${basename(path)}: ${reports.length} reports`);
  console.table({
    'partner among the first three': share(found.suggested, queries.length),
    'the same by plain TF-IDF': share(found.baseline, queries.length),
    'partner named as the likely duplicate': share(found.named, queries.length),
    'another report named': share(found.other, queries.length),
    'false alarms among unmarked reports': share(alarms.length, unmarked.length),
  });
});
