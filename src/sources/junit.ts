/** JUnit XML, which most test runners can write. Each failing test is a finding. */
import sax from 'sax';
import { OncelyError } from '../contracts/errors.ts';
import { oneLine, plural, printable, shorten } from '../contracts/text.ts';
import { decode } from './decode.ts';
import { fenced } from './fenced.ts';
import { type Contents, nameOf, type ReadFinding, type ReadOptions, type Source } from './reading.ts';
import { Records } from './records.ts';
import { Checkout, pathOf } from './report-paths.ts';

type Attributes = Record<string, string | undefined>;

interface Case {
  suite: Attributes;
  /** Undefined where the suite failed outside any test, as in its set-up. */
  test: Attributes | undefined;
}

interface Failure extends Case {
  message: string;
  details: string;
  line: number;
}

/** How pytest and Jest report a file whose tests never began. */
const NOT_LOADED = /^collection failure|Test suite failed to run/;
const ABSOLUTE_PATH = /(?<![\w./:-])(?:file:\/\/)?\/[^\s:()'"]+/g;

export function read(source: Source, options: ReadOptions): Contents {
  const { failures, skipped, tests } = parse(decode(source, options));
  if (tests === 0 && failures.length === 0) {
    throw new OncelyError(
      'bad_source',
      `${nameOf(source)} holds no test, so it does not show that anything passed. Run the tests again.`,
    );
  }
  const records = new Records(source);
  const findings = new Map<string | undefined, ReadFinding>();
  const checkout = Checkout.find(failures.flatMap(pathsIn), options);
  for (const written of failures) {
    const failure = relative(written, checkout);
    const { id, title, essence } = findingOf(written);
    const finding = findingOf(failure);
    // Earlier releases took each path as it was written.
    if (checkout.root) finding.former = [{ id, title, essence, text: '' }];
    if (hidesTests(failure)) records.incomplete(`some tests did not run (${finding.title})`);
    const earlier = findings.get(finding.id);
    // A test may fail several times: in a rerun, or in its body and in its clean-up.
    if (earlier) earlier.text += `\n\n${evidenceOf(failure)}`;
    else {
      findings.set(finding.id, finding);
      records.add(finding);
    }
  }
  records.note(`${findings.size} of ${plural(tests, 'test')} failed.`);
  const ofSkipped = checkout.root ? checkout : Checkout.find(skipped.flatMap(pathsIn), options);
  const unchecked = skipped.map((test) => `test ${namesOf(relative(test, ofSkipped)).join(' > ')}`);
  return { ...records.finish({ ...options, mayBeEmpty: true }), unchecked };
}

function pathsIn({ suite, test, details = '' }: Case & Partial<Failure>): string[] {
  const texts = [test?.file, test?.classname, test?.name, suite.file, suite.name, details.slice(0, 2000)];
  return (texts.join('\n').match(ABSOLUTE_PATH) ?? []).map(pathOf);
}

function relative<T extends Case>(written: T, checkout: Checkout): T {
  const each = (value: unknown): unknown => {
    if (typeof value === 'string') return checkout.within(value);
    if (typeof value !== 'object' || !value) return value;
    return Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, each(inner)]));
  };
  return each(written) as T;
}

/** Vitest and Node.js report a file that failed as a whole as a test with the file's name. */
function hidesTests({ suite, test, message, details }: Failure): boolean {
  const isFile = /\.[cm]?[jt]sx?$/.test(test?.name ?? '') && (!suite.name || suite.name === test?.name);
  return !test || isFile || NOT_LOADED.test(message) || NOT_LOADED.test(details);
}

function namesOf({ suite, test }: Case): string[] {
  return [...new Set([suite.name, test?.classname, test?.name].map((name) => oneLine(name ?? '')))].filter(
    Boolean,
  );
}

/** Throws on XML that is cut off, since the tests that it lacks may have failed. */
function parse(xml: string): { failures: Failure[]; skipped: Case[]; tests: number } {
  const parser = sax.parser(true, { position: true });
  const failures: Failure[] = [];
  const skipped: Case[] = [];
  const suites: Attributes[] = [];
  let test: Attributes | undefined;
  let failure: Failure | undefined;
  let tests = 0;
  parser.onerror = (error) => {
    // Runners write the colour codes of their output as references that XML forbids.
    if (!error.message.startsWith('Invalid character entity'))
      throw new Error(`${error.message.split('\n')[0]} at line ${parser.line + 1}`);
    parser.resume();
  };
  parser.onopentag = (tag) => {
    const attributes = tag.attributes as Attributes;
    if (tag.name === 'testsuite') suites.push(attributes);
    if (tag.name === 'testcase') [test, tests] = [attributes, tests + 1];
    if (tag.name === 'skipped') skipped.push({ suite: suites.at(-1) ?? {}, test });
    if (tag.name !== 'failure' && tag.name !== 'error') return;
    const message = attributes.message ?? '';
    failure = { suite: suites.at(-1) ?? {}, test, message, details: '', line: parser.line + 1 };
    failures.push(failure);
  };
  parser.ontext = parser.oncdata = (text) => {
    if (failure) failure.details += text;
  };
  parser.onclosetag = (name) => {
    if (name === 'testsuite') suites.pop();
    if (name === 'testcase') test = undefined;
    if (name === 'failure' || name === 'error') failure = undefined;
  };
  parser.write(xml).close();
  return { failures, skipped, tests };
}

function findingOf(failure: Failure): ReadFinding {
  const { suite, test, message, details, line } = failure;
  const group = oneLine(test?.classname || suite.name || '');
  const name = oneLine(test?.name ?? '');
  const path = namesOf(failure);
  const file = test?.file ?? suite.file;
  const [headline = ''] = printable(message || details)
    .trim()
    .split('\n', 1);
  return {
    id: `test ${path.join(' > ')}`,
    title: name
      ? `Failing test: ${shorten(name, 120)}${group && group !== name ? ` (${shorten(group, 80)})` : ''}`
      : `Failing suite: ${shorten(group, 120) || 'unnamed'}`,
    text: [
      `**Test:** ${codeSpan(path.join(' > '))}`,
      file && `**Location:** ${codeSpan(test?.line ? `${file}:${test.line}` : file)}`,
      evidenceOf(failure),
    ]
      .filter(Boolean)
      .join('\n\n'),
    // Durations, addresses and line numbers differ between two runs of the same failure.
    essence: headline.replace(/[\da-f]*\d[\da-fx.]*/gi, '0'),
    labels: [],
    place: `line ${line}`,
    mentions: [],
    embedded: [],
  };
}

function evidenceOf({ message, details }: Failure): string {
  const said = details.includes(message.trim()) ? details : `${message.trim()}\n\n${details}`;
  const text = printable(said.replace(/&#(?:27|x1b);/gi, '\x1b')).trim();
  return text && fenced(text);
}

const codeSpan = (text: string): string => `\`${oneLine(text).replaceAll('`', "'")}\``;
