/**
 * Finds secrets that have no recognisable format, by their context in commands, settings and requests. Every repetition
 * in these patterns is bounded, so they run in linear time.
 */
import { isCodeOrTerm, isMixed, isPlaceholder } from './secret-values.ts';

interface Found {
  value: string;
  isQuoted: boolean;
  /** The pattern's own named groups. */
  groups: Record<string, string | undefined>;
  /** The text just before the match, and just after it. */
  before: string;
  after: string;
}

/**
 * A rule for finding one kind of secret. Its pattern must capture the value in a group named `bare` or `quoted`. Its
 * test, `isSecret`, then judges that value, unless the value is a placeholder.
 */
type Rule = [kind: string, pattern: RegExp, isSecret: (found: Found) => boolean];

const { raw } = String;
const VALUE = raw`(?:\\?(?<quote>["'\x60])(?<quoted>[^\n"'\x60\\]{1,200})|(?<bare>[^\s"'\x60,;&|\\]{1,200}))`;
const PASSWORD = 'pass(?:word|wd|phrase)|[_.-](?:pass|pw)|pwd';
const KEY = raw`secret(?:[_-]?key(?:_base)?)?|token|(?:api|access|private|account|signing|encryption|master|app|auth|subscription)[_-]?key|_auth|\bpass`;
const CONTEXT = 300;

const withValue = (start: string, flags = 'gi'): RegExp => new RegExp(start + VALUE, flags);
const isWord = ({ value }: Found): boolean => !/\s/.test(value);
const isRandom = (value: string, length: number): boolean =>
  value.length >= length && isMixed(value) && !isCodeOrTerm(value) && !/\s/.test(value);
/** Returns the last shell command in a text, joining lines that end in a backslash. */
const lastCommand = (text: string): string =>
  text
    .replace(/\\\r?\n/g, ' ')
    .split(/[\n|]|&&/)
    .at(-1) ?? '';
const follows =
  (program: RegExp) =>
  (found: Found): boolean =>
    program.test(lastCommand(found.before));

const RULES: Rule[] = [
  [
    'a password in a URL',
    /:\/\/[^\s/:?#"'`]{0,100}:(?!\d{1,5}[?#,)])(?<bare>[^\s/"'`]{1,200})@[\w[$<{]/g,
    () => true,
  ],
  ['a token in a URL', /:\/\/(?<bare>[\w-]{32,200}):?@\w/g, ({ value }) => isMixed(value)],
  [
    'a password in a command',
    /[ \t](?:-[a-zA-Z]{0,4}[uUa]|--(?:proxy-)?user|--auth)[ =]?["']?(?:[^\s:"']{0,100}:(?<bare>[^\s"'`]{1,200})|(?<quoted>[\w-]{20,200}):)/g,
    follows(/\b(?:curl|xh|https? [-A-Z])/),
  ],
  ['a password in a command', withValue(' -p', 'g'), follows(/\b(?:mysql|mariadb)/)],
  [
    'a password in a command',
    withValue(' -p ', 'g'),
    follows(/\b(?:sshpass$|mongo(?:sh|dump|restore)? -|(?:docker|podman|az|oc|registry) login)/),
  ],
  ['a password in a command', withValue(' -a ', 'g'), follows(/\bredis-cli/)],
  ['a password in a command', withValue(' -P ', 'g'), follows(/\b(?:sqlcmd|bcp|mosquitto_[ps]ub)\b/)],
  [
    'a password in a command',
    withValue(raw`--(?:[a-z]{1,20}-){0,2}(?:${PASSWORD}|requirepass|${KEY}) `),
    // In a sentence such as "use --password to log in", the next word is not a secret. So the value counts only if it
    // is quoted, if it looks random, or if another option comes just before this one.
    (found) =>
      isWord(found) &&
      (found.isQuoted ||
        isRandom(found.value, 4) ||
        follows(/ --?[a-z][\w-]{0,30}(?:[ =]\S{1,100})? $/)(found)),
  ],
  [
    'a token or password',
    withValue(
      raw`(?<name>(?<password>${PASSWORD})|${KEY})(?:\\?["'\x60]\]?|\*\*)?(?<sign>[ \t]{0,20}(?::=|=>|[:=])(?:\*\*)?[ \t]{0,20}|(?<=[A-Z]["']), ?(?=["'])|\r?\n {1,40}value: )`,
    ),
    isAssignedSecret,
  ],
  [
    'a token or password',
    new RegExp(raw`<\w{0,30}?(?:${PASSWORD}|${KEY})>(?<quoted>[^\s<]{1,200})</`, 'gi'),
    () => true,
  ],
  [
    'a database password',
    withValue(`(?:identified (?:with \\w{1,30} )?by|(?:with|encrypted|login) password) (?=')`),
    isWord,
  ],
  ['a token or password', withValue(raw`\bmachine \S{1,100}\s{1,9}login \S{1,100}\s{1,9}password `), isWord],
  [
    'a token or password',
    withValue(raw`\bpassword(?: (?:is|was|to):? | {1,20}\| {1,20}| (?=["'\x60]))`),
    ({ value }) => isRandom(value, 6),
  ],
  [
    'a token or password',
    withValue(raw`\b(?:token|secret|api key)(?: is| was)? `),
    ({ value }) => /^[a-z\d]{32}/i.test(value) && isRandom(value, 32),
  ],
  [
    'a token or password',
    /(?:authorization\\?["']?[ ]?[:=,][ ]{0,9}\\?["']?(?:[a-z-]{3,12} )?|\bbearer )(?<bare>[\w+/.~=-]{8,200})/gi,
    ({ value }) => isRandom(value, 8) || /^(?=.*[a-z][A-Z].*[a-z][A-Z])[a-zA-Z]+=*$/.test(value),
  ],
  [
    'a session cookie',
    /(?:sess|sid|auth|jwt|remember|gitea)[\w.-]{0,40}=(?<bare>[^\s;"'`]{8,200})/gi,
    (found) => isMixed(found.value) && follows(/cookie|\bcurl\b.* -b /i)(found),
  ],
];

/** Returns the kind of the first secret that `RULES` find in `text`, such as "a password in a URL". */
export function findPastedSecret(text: string): string | undefined {
  for (const [kind, pattern, isSecret] of RULES) {
    for (const { 0: match, index, groups = {} } of text.matchAll(pattern)) {
      const value = groups.quoted ?? trimPunctuation(groups.bare ?? '');
      if (isPlaceholder(value)) continue;
      const end = index + match.length;
      const [before, after] = [
        text.slice(Math.max(index - CONTEXT, 0), index),
        text.slice(end, end + CONTEXT),
      ];
      if (isSecret({ value, isQuoted: groups.quoted !== undefined, groups, before, after })) return kind;
    }
  }
  return undefined;
}

/** Removes trailing punctuation from a value, such as a full stop, a closing bracket or Markdown's `**`. */
const trimPunctuation = (value: string): string => value.replace(/(?:\*\*)?[.)\]}:]{0,4}$/, '');

/**
 * Decides whether the value in `name = value` is a secret. A plain word counts only if it cannot be a variable or part
 * of a sentence.
 */
function isAssignedSecret({ value, isQuoted, groups, before, after }: Found): boolean {
  const { password, sign = '', quote } = groups;
  const isVariable = sign === '=' && /^[A-Z_]+$/.test(groups.name ?? '');
  if (/\s/.test(value)) return isVariable && quote !== '`' && password !== undefined;
  // In `DB_PASSWORD=…`, a dot or a bracket is more often a part of the value than of an expression.
  const mayBeCode = !isQuoted && (!isVariable || /env|config|settings|[([]$/i.test(value));
  if (/^[a-z]+:\/\//.test(value) || (mayBeCode && isCodeOrTerm(value))) return false;
  // Non-ASCII text is taken for a sentence or a translated placeholder, unless it contains digits or symbols.
  if (/[^ -~]/.test(value)) return password !== undefined && isMixed(value);
  if (!password) return isRandom(value, 8) || (isVariable ? /\D/ : /^(?:[a-z]{20,}|\d{16,})$/).test(value);
  if (isVariable || isMixed(value) || /^\d+$/.test(value)) return true;
  const startsLine = /(?:^|\n)[ \t]*(?:- )?[\w.-]*$/.test(before);
  const isSetting = startsLine && /^[ \t]*(?:[#\r\n]|$)/.test(after);
  return (
    isQuoted ||
    isSetting ||
    (sign === '=' && /(?:[;?&]|--[a-z-]*|\w=\S* )$/.test(before) && !/, $/.test(before))
  );
}
