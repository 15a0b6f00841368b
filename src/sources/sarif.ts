import { OncelyError } from '../contracts/errors.ts';
import { oneLine, plural, shorten } from '../contracts/text.ts';
import { jsonOf } from './json.ts';
import { type Contents, nameOf, type ReadFinding, type ReadOptions, type Source } from './reading.ts';
import { Records } from './records.ts';
import { titleOf } from './title.ts';

type Strings = Record<string, { text?: string }>;

interface Rule {
  id?: string;
  shortDescription?: { text?: string };
  fullDescription?: { text?: string };
  helpUri?: string;
  messageStrings?: Strings;
  defaultConfiguration?: { level?: string };
  properties?: { 'security-severity'?: string };
}

interface Component {
  name?: string;
  rules?: Rule[];
  globalMessageStrings?: Strings;
}

interface Location {
  physicalLocation?: {
    artifactLocation?: { uri?: string; index?: number };
    region?: { startLine?: number; snippet?: { text?: string } };
  };
  logicalLocations?: { name?: string; fullyQualifiedName?: string }[];
}

interface Result {
  ruleId?: string;
  ruleIndex?: number;
  rule?: { id?: string; index?: number; toolComponent?: { index?: number } };
  kind?: string;
  level?: string;
  message?: { text?: string; markdown?: string; id?: string; arguments?: string[] };
  locations?: Location[];
  fingerprints?: Record<string, string>;
  partialFingerprints?: Record<string, string>;
  suppressions?: { status?: string }[];
  baselineState?: string;
}

interface Run {
  tool?: { driver?: Component; extensions?: Component[] };
  artifacts?: { location?: { uri?: string } }[];
  invocations?: Invocation[];
  results?: Result[];
}

interface Invocation {
  executionSuccessful?: boolean;
  exitCode?: number;
  toolExecutionNotifications?: Notification[];
  toolConfigurationNotifications?: Notification[];
}

interface Notification {
  level?: string;
  message?: { text?: string };
}

const PRIORITIES: Record<string, string> = { error: 'high', warning: 'medium', note: 'low' };

export function read(source: Source, options: ReadOptions): Contents {
  const { runs } = jsonOf(source, options) as { runs?: Run[] };
  if (!Array.isArray(runs)) throw new Error('it has no list of "runs"');
  if (runs.length === 0)
    throw new OncelyError('bad_source', `${nameOf(source)} holds no run of any tool. Run the scan again.`);
  const records = new Records(source);
  const omitted = new Map<string, number>();
  const seen = new Map<string, ReadFinding>();
  for (const [runAt, run] of runs.entries()) {
    const components = [run.tool?.driver, ...(run.tool?.extensions ?? [])];
    const rules = new Map(
      components.flatMap((component) => component?.rules ?? []).map((rule) => [rule.id, rule]),
    );
    for (const [at, result] of resultsOf(run, source).entries()) {
      const place = `${runs.length > 1 ? `run ${runAt + 1}, ` : ''}result ${at + 1}`;
      const omission = omissionOf(result);
      if (omission) {
        omitted.set(omission, (omitted.get(omission) ?? 0) + 1);
        continue;
      }
      const finding = findingOf(result, run, rules, place);
      const key = finding?.id ?? finding?.essence ?? '';
      const twin = seen.get(key);
      if (!finding) records.reject(place, JSON.stringify(result), 'has no message');
      // Results that differ in their lines alone would be filed once anyway, so one finding lists them all.
      else if (twin)
        twin.text += `\n\n**Also at:** ${
          placesOf(result, run)
            .map(({ exact }) => exact)
            .join(', ') || place
        }`;
      else {
        seen.set(key, finding);
        records.add(finding);
      }
    }
  }
  for (const [omission, count] of omitted) records.note(`Left out ${plural(count, `${omission} result`)}.`);
  if (seen.size === 0) records.note('The log holds no open result.');
  return records.finish({ ...options, mayBeEmpty: true });
}

/** A clean scan has an empty list of results. No list means that the tool did not get that far. */
function resultsOf({ tool, invocations, results }: Run, source: Source): Result[] {
  const failed = invocations?.find(({ executionSuccessful }) => executionSuccessful === false);
  if (!failed && Array.isArray(results)) return results;
  const said = [
    ...(failed?.toolExecutionNotifications ?? []),
    ...(failed?.toolConfigurationNotifications ?? []),
  ].find(({ level }) => level === 'error')?.message?.text;
  const status = failed?.exitCode ? ` with exit status ${failed.exitCode}` : '';
  const fault = failed ? `failed${status}${said ? ` ("${said}")` : ''}` : 'has no list of "results"';
  throw new OncelyError(
    'bad_source',
    `In ${nameOf(source)}, the run of ${shorten(oneLine(`${tool?.driver?.name ?? 'an unnamed tool'} ${fault}`), 300)}, so it is not a complete scan. Run the scan again.`,
  );
}

function omissionOf({ suppressions, baselineState, kind }: Result): string | undefined {
  // As in Microsoft's SARIF tutorial, a result shows if its suppressions are all rejected or all under review.
  const shows = ['rejected', 'underReview'].some((open) =>
    (suppressions ?? []).every(({ status }) => status === open),
  );
  if (!shows) return 'suppressed';
  if (baselineState === 'absent') return 'absent';
  return kind === 'pass' || kind === 'notApplicable' ? 'passing' : undefined;
}

function findingOf(
  result: Result,
  run: Run,
  rules: Map<string | undefined, Rule>,
  place: string,
): ReadFinding | undefined {
  const component = run.tool?.extensions?.[result.rule?.toolComponent?.index ?? -1] ?? run.tool?.driver;
  const rule =
    component?.rules?.[result.rule?.index ?? result.ruleIndex ?? -1] ??
    rules.get(result.ruleId ?? result.rule?.id);
  const ruleId = result.ruleId ?? result.rule?.id ?? rule?.id;
  const { text, markdown, id = '', arguments: values } = result.message ?? {};
  const template =
    text ??
    (rule?.messageStrings?.[id] ?? component?.globalMessageStrings?.[id])?.text ??
    markdown ??
    rule?.shortDescription?.text;
  // A link to a number points at one of the result's own locations.
  const message = (template ?? '')
    .replace(/\{\{|\}\}|\{(\d+)\}/g, (match, at) =>
      at === undefined ? (values ? match.slice(1) : match) : (values?.[Number(at)] ?? match),
    )
    .replace(/\[([^[\]]+)\]\(\d+\)/g, '$1')
    .replace(/\r\n?/g, '\n')
    .trim();
  const headline = titleOf(message.split('\n', 1)[0] ?? '') || ruleId;
  if (!headline) return undefined;

  const tool = run.tool?.driver?.name;
  const places = placesOf(result, run);
  const file = places[0]?.file;
  const snippet = result.locations?.[0]?.physicalLocation?.region?.snippet?.text?.trimEnd();
  const about = rule?.fullDescription?.text ?? rule?.shortDescription?.text;
  const parts = [
    message,
    places.length > 0 && `**Location:** ${places.map(({ exact }) => exact).join(', ')}`,
    snippet?.replace(/\r\n?/g, '\n').replace(/^/gm, '    '),
    ruleId && `**Rule:** \`${ruleId}\`${tool ? ` (${tool})` : ''}`,
    about !== message && about,
    rule?.helpUri,
  ];
  const fingerprint = fingerprintOf(result);
  return {
    ...(fingerprint && {
      id: [tool, ruleId, result.fingerprints ? '' : file, fingerprint].filter(Boolean).join(' '),
    }),
    title:
      titleOf(file ? `${headline.replace(/\.$/, '')} (${file.split('/').at(-1)})` : headline) || headline,
    text: parts.filter(Boolean).join('\n\n'),
    essence: [
      tool,
      ruleId,
      message.replace(/\b(lines?|col(?:umn)?) \d+/gi, '$1'),
      ...places.map((at) => at.file),
    ].join('\n'),
    priority: priorityOf(result, rule),
    labels: [],
    place,
    mentions: [],
    embedded: [],
  };
}

function placesOf({ locations }: Result, { artifacts }: Run): { file: string; exact: string }[] {
  return (locations ?? []).flatMap(({ physicalLocation, logicalLocations }) => {
    const { artifactLocation: artifact, region } = physicalLocation ?? {};
    const file =
      artifact?.uri ??
      artifacts?.[artifact?.index ?? -1]?.location?.uri ??
      logicalLocations?.[0]?.fullyQualifiedName ??
      logicalLocations?.[0]?.name;
    return file ? [{ file, exact: `\`${file}${region?.startLine ? `:${region.startLine}` : ''}\`` }] : [];
  });
}

/** Some scanners put a sentence such as "requires login" where the fingerprint belongs. */
function fingerprintOf({ fingerprints, partialFingerprints }: Result): string {
  return Object.entries(fingerprints ?? partialFingerprints ?? {})
    .filter(([name, value]) => /^\S+$/.test(value) && !/column/i.test(name))
    .map(([name, value]) => `${name}=${value}`)
    .sort()
    .join(' ');
}

function priorityOf({ level, kind = 'fail' }: Result, rule: Rule | undefined): string | undefined {
  const score = Number(rule?.properties?.['security-severity']);
  if (score > 0) return score >= 9 ? 'critical' : score >= 7 ? 'high' : score >= 4 ? 'medium' : 'low';
  return PRIORITIES[level ?? rule?.defaultConfiguration?.level ?? (kind === 'fail' ? 'warning' : 'none')];
}
