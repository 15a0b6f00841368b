/** Tells two problems that are reported in the same words from one problem that is reported twice. */
import { COMPARED_LENGTH, type Text } from './text-index.ts';
import { isSymptom, termsOf, wordsOf } from './words.ts';

interface Token {
  written: string;
  /** Equal for two forms of one word. */
  key: string;
  isFiller: boolean;
}

/** A number, a path, a quoted word or an identifier. */
const NAME = /\d|\w[/\\._]\w|^[`'"‘“].+[`'"’”]|\p{Ll}\p{Lu}/u;
/** A file's name, without its folder. "e.g." is none. */
const FILE = /(?<![\w.-])[\w.-]*[\w-]\.[a-z]{2,4}\b/g;
/** The line that the readers of SARIF and JUnit put in each finding. */
const BY_A_TOOL = /^\*\*(?:Rule|Test):\*\* `/m;

/** Whether they differ by a name, a number or a file, as "Bump lodash" and "Bump axios" do. */
export function areVariants(first: Text, second: Text): boolean {
  const [a, b] = [tokensOf(first), tokensOf(second)];
  const bothHave = (own: (one: typeof a, other: typeof a) => boolean): boolean => own(a, b) && own(b, a);
  const isName = ({ written }: Token): boolean => NAME.test(written);
  const isProper = (token: Token): boolean => isName(token) || /^\p{Lu}/u.test(token.written);

  // A tool says the same thing in the same words.
  if (BY_A_TOOL.test(first.body) && BY_A_TOOL.test(second.body))
    return !bothHave((one, other) => lacking(one.all, other.all).length === 0);
  if (bothHave((one, other) => lacking(one.title, other.all).some(isName))) return true;
  const onlyNamesDiffer = bothHave((one, other) => {
    const own = lacking(one.all, other.all);
    return own.some((token) => !token.isFiller) && own.every(isProper);
  });
  if (onlyNamesDiffer) return true;
  // One title with other names in its blanks. A name in lower case looks like any word, so only symptoms are ruled out.
  const mayBeName = (token: Token): boolean =>
    isName(token) || (!isSymptom(token.key) && (!token.isFiller || isProper(token)));
  return (
    frameOf(a.title, b.title) === frameOf(b.title, a.title) &&
    bothHave((one, other) => lacking(one.title, other.title).some(mayBeName))
  );
}

/** Whether each names a file, and none that the other does. */
export function nameOtherFiles(first: Text, second: Text): boolean {
  const filesIn = ({ body }: Text): string[] => body.slice(0, COMPARED_LENGTH).match(FILE) ?? [];
  const [a, b] = [filesIn(first), filesIn(second)];
  return a.length > 0 && b.length > 0 && !a.some((file) => b.includes(file));
}

function tokensOf({ title, body }: Text): { title: Token[]; all: Token[] } {
  const read = (text: string): Token[] =>
    text.split(/\s+|(?=[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])/u).flatMap((written) => {
      const words = wordsOf(written);
      const terms = words.flatMap(termsOf);
      const key = (terms.length > 0 ? terms : words).join(' ').toLowerCase();
      return key ? [{ written, key, isFiller: terms.length === 0 }] : [];
    });
  const ofTitle = read(title);
  return { title: ofTitle, all: [...ofTitle, ...read(body.slice(0, COMPARED_LENGTH))] };
}

function lacking(tokens: Token[], others: Token[]): Token[] {
  const keys = new Set(others.map(({ key }) => key));
  return tokens.filter(({ key }) => !keys.has(key));
}

/** The words that they share, in order, with a blank for each run of the rest. */
function frameOf(tokens: Token[], others: Token[]): string {
  const own = new Set(lacking(tokens, others));
  return tokens
    .map((token) => (own.has(token) ? '_' : token.key))
    .filter((key, at, keys) => key !== '_' || keys[at - 1] !== '_')
    .join(' ');
}
