import type { Part } from './part.ts';

export interface Facts {
  part: Part;
  parent: Facts | undefined;
  children: Facts[];
  /** The part's children, with each list or table replaced by its items or rows. */
  members: Facts[];
  /** `order` is the part's index in text order, and `lastOrder` is the index of the last part inside it. */
  order: number;
  lastOrder: number;
  /** The part's opening words, or the field name or bold words at their start. */
  title: Title;
  /** The words of the part's opening line. */
  terms: string[];
  /** A bit set of the keyword hints in the part's first sentences. `words.ts` defines them. */
  textHints: number;
  isFinished: boolean;
  /** True if the part's text, or one of its fields, says that nothing needs to be done. */
  isDismissed: boolean;
  /** `places` counts the inner parts that name a place in code, and `codeLines` counts the lines of code. */
  places: number;
  codeLines: number;
  /** How closely the part repeats the title of a more detailed part that comes earlier or later, from 0 to 1. */
  echoOfEarlier: number;
  echoOfLater: number;
  series: Series | undefined;
}

/** One object is shared by all parts that have the same title. */
export interface Title {
  words: string;
  terms: string[];
  hints: number;
  isPartName: boolean;
  uses: number;
}

export interface Series {
  parts: Facts[];
  /** The total number of lines in these parts. */
  lines: number;
}
