import type { Corrections, Doubt } from '../contracts/issue-run.ts';
import type { Lines } from './prose/lines.ts';
import type { Verdicts } from './prose/verdicts.ts';

/** A document's bytes, and the name that people know it by. */
export interface Source {
  /** A file name without its folder, or undefined for stdin and inline text. */
  name: string | undefined;
  bytes: Uint8Array;
}

export interface FormatOptions {
  /** The whole source is one finding. */
  one?: boolean;
  /** Findings are the headings of this level, 1 to 6. */
  level?: number;
  /** Overrides the guess from the name and the bytes: a key of the table of formats. */
  format?: string;
  /** An encoding label of the WHATWG standard, for text without a byte order mark. Default: UTF-8. */
  encoding?: string;
  /** Which column holds which field, as in `{ title: 'Headline' }`. */
  map?: Record<string, string>;
  /** Also reads what the source's own program hides: rows, columns, sheets, text and comments. Default: those are left out. */
  includeHidden?: boolean;
}

/** How a caller has a source read. Only running text can be corrected. */
export interface ReadOptions extends FormatOptions {
  corrections?: Corrections;
  /** What the last reading of this source gave as `remembered`. */
  remembered?: Remembered;
  /** Is asked about a source that is in doubt. */
  consultant?: Consultant;
  /** The source's name, where flags need it to tell several sources apart. */
  qualifier?: string;
  /** The source is a set, so a list without items is no mistake. A source without any text still is. */
  mayBeEmpty?: boolean;
  /** The root, ending in `/`, of the checkout that these absolute paths are in. */
  checkoutOf?(paths: string[]): string | undefined;
}

/** A person's word on a source, under names for its parts that outlast edits. It is stored as JSON. */
export interface Remembered {
  reading?: number;
  pins: Record<string, 'finding' | 'group' | 'context'>;
  /** Parts that were in doubt, and that a person approved as they were read. */
  accepted: string[];
}

export interface Consultant {
  name: string;
  /** Gives the numbers of the parts that are findings, or a sentence that says why it gives none. */
  ask(numberedText: string): Promise<unknown[] | string>;
}

/** A file that the source carries inside itself, such as a picture in a docx. */
export interface EmbeddedFile {
  name: string;
  bytes: Uint8Array;
}

/** One thing to file, as its source states it. */
export interface ReadFinding {
  /** The source's own lasting ID for it, never a position. */
  id?: string;
  /** One printable line, never empty. */
  title: string;
  /** The source's words, as Markdown or plain text, with `\n` for line ends. */
  text: string;
  /** What stands for `text` in deciding whether it changed, where the text holds parts that drift, such as line numbers. */
  essence?: string;
  /**
   * The source's own words for the finding, which are its identity. A reader that makes up a title must set them.
   * Default: the title, and the essence or the text.
   */
  words?: string;
  /** Set if a tool wrote the finding. Its `id` then names it in any report, and its words are compared exactly. */
  reportedBy?: 'scanner' | 'test runner';
  /** For a scanner's result, whose `id` may change with each scan. */
  result?: {
    rule: string | undefined;
    /** Its rule, message, file and line. */
    position: string;
    /** The same without the line, in each spelling of its path. */
    kinds: string[];
  };
  /** A stated type in lower case, such as `bug`. It becomes a label. */
  type?: string;
  /** A stated priority: `P0` to `P3`, or a severity in lower case. It becomes a label. */
  priority?: string;
  labels: string[];
  assignees?: string[];
  milestone?: string;
  /** The source says that it is already closed. */
  closed?: boolean;
  /** Where it stands in the source, such as `lines 12-20`, `row 4` or `page 2`. */
  place: string;
  /** Its lines in running text, as corrections name them. */
  lines?: string;
  /** The heading above it. */
  heading?: string;
  /** Local paths that it shows as images, decoded, but neither resolved nor checked. */
  mentions: string[];
  embedded: EmbeddedFile[];
  /** A doubt is about it. */
  doubtful?: boolean;
  /** For prose: the finding's opening line, its title and the line after its end. `filing/former/` reads this. */
  opening?: { words: string; title: string; to: number };
  /** Other words that an earlier release may have filed it in. */
  former?: FormerWording[];
}

/** What releases 0.1.0 and 0.2.0 made a finding's fingerprints from. */
export type Wording = Pick<ReadFinding, 'title' | 'text' | 'essence'>;

export interface FormerWording extends Wording {
  /** Default: today's. */
  id?: string;
  /** `less` of its text than today, or only one `piece` of it, as if that were a finding. Default: all of it. */
  holds?: 'less' | 'piece';
}

export type ReadDoubt = Omit<Doubt, 'source'>;

/** Text that belongs to no finding. */
export interface Leftover {
  place: string;
  lines?: string;
  text: string;
}

export interface Reading {
  format: string;
  findings: ReadFinding[];
  leftovers: Leftover[];
  /** Sentences for the preview: how the source was split, and what was left out and why. */
  notes: string[];
  /** Empty when the reader is sure. */
  doubts: ReadDoubt[];
  /** For running text: the text that `lines` count in. */
  text?: string;
  /** For prose: how the document was split. `findings` has one entry for each part that was taken as a finding, in order. */
  outline?: { verdicts: Verdicts; context: ProseContext };
  /** For running text: what to pass as `remembered` next time. */
  remembered?: Remembered;
  /** What to add to its `accepted` once a person approves this reading. */
  doubted?: string[];
  /** True if the reader left out something that the source hides, which `includeHidden` would read. */
  hasHiddenParts?: boolean;
  /** Why a finding that the source lacks may exist all the same, as in "a suite did not run". */
  incomplete?: string;
  /** For a scan: the names of the scanners that ran. */
  scanners?: string[];
  /** For a test report. */
  tests?: TestCoverage;
  /** For a table of text: where the file ends. A file that ends `within a row` lacks that row's last cells. */
  ending?: 'after a line' | 'within a line' | 'within a row';
}

/** What a test report shows beside its failures. Tests and suites have their full names, with ` > ` between the parts. */
export interface TestCoverage extends Record<'passed' | 'skipped' | 'flaky', string[]> {
  /** A suite is complete unless one of its tests was skipped, or may have ended it. */
  suites: { name: string; isComplete: boolean }[];
  /** False if a file did not load, a package did not build or the runner stopped early. Any suite may then lack tests. */
  ranToEnd: boolean;
}

export interface ProseContext {
  lines: Lines;
  source: Source;
  placeOf(from: number, to: number): string;
  carried?: Map<string, EmbeddedFile>;
  map?: Record<string, string>;
  one?: boolean;
  /** A title from outside the text, for when the whole text is one finding. */
  title?: string;
}

/** What the reader of one format returns. */
export type Contents = Omit<Reading, 'format'>;

export function ownWordsOf({ title, text, essence, words }: Wording & Pick<ReadFinding, 'words'>): string {
  return words ?? withOpening(title, essence ?? text);
}

/** Puts a finding's opening line before its text, unless the text begins with that line. */
export function withOpening(opening: string, text: string): string {
  const isRepeated = text.startsWith(opening) && !/[\p{L}\p{N}]/u.test(text.charAt(opening.length));
  return isRepeated ? text : `${opening}\n${text}`;
}

/** The source as a sentence's subject. */
export function nameOf(source: Source): string {
  return source.name ?? 'The input';
}
