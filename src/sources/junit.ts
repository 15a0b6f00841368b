/** JUnit XML, which most test runners can write. Each failing test is a finding. */
import sax from 'sax';
import { OncelyError } from '../contracts/errors.ts';
import { oneLine, plural, printable, shorten } from '../contracts/text.ts';
import { decode } from './decode.ts';
import { fenced } from './fenced.ts';
import { type Contents, nameOf, type ReadFinding, type ReadOptions, type Source } from './reading.ts';
import { Records } from './records.ts';

type Attributes = Record<string, string | undefined>;

interface Failure {
  suite: Attributes;
  /** Undefined where the suite failed outside any test, as in its set-up. */
  test: Attributes | undefined;
  message: string;
  details: string;
  line: number;
}

export function read(source: Source, options: ReadOptions): Contents {
  const { failures, tests } = parse(decode(source, options));
  if (tests === 0 && failures.length === 0) {
    throw new OncelyError(
      'bad_source',
      `${nameOf(source)} holds no test, so it does not show that anything passed. Run the tests again.`,
    );
  }
  const records = new Records(source);
  const findings = new Map<string | undefined, ReadFinding>();
  for (const failure of failures) {
    const finding = findingOf(failure);
    const earlier = findings.get(finding.id);
    // A test may fail several times: in a rerun, or in its body and in its clean-up.
    if (earlier) earlier.text += `\n\n${evidenceOf(failure)}`;
    else {
      findings.set(finding.id, finding);
      records.add(finding);
    }
  }
  records.note(`${findings.size} of ${plural(tests, 'test')} failed.`);
  return records.finish({ ...options, mayBeEmpty: true });
}

/** Throws on XML that is cut off, since the tests that it lacks may have failed. */
function parse(xml: string): { failures: Failure[]; tests: number } {
  const parser = sax.parser(true, { position: true });
  const failures: Failure[] = [];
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
  return { failures, tests };
}

function findingOf(failure: Failure): ReadFinding {
  const { suite, test, message, details, line } = failure;
  const group = oneLine(test?.classname || suite.name || '');
  const name = oneLine(test?.name ?? '');
  const path = [...new Set([oneLine(suite.name ?? ''), group, name])].filter(Boolean);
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
