import type { Part } from './part.ts';

export interface Facts {
  part: Part;
  parent: Facts | undefined;
  children: Facts[];
  /** Its children, with the items and rows of its lists and tables in place of those. */
  members: Facts[];
  /** Its position among all parts in the order of the text, and that of the last part within it. */
  order: number;
  lastOrder: number;
  /** Its opening words, or the name or the bold words that lead them. */
  title: Title;
  /** The words of its opening line. */
  terms: string[];
  /** The hints in its first sentences. */
  textHints: number;
  isFinished: boolean;
  /** Its own text or one of its fields says that nothing needs doing. */
  isDismissed: boolean;
  /** How many of the parts in it name a place in code, and how many of its lines are code. */
  places: number;
  codeLines: number;
  /** How much it has in common with the title of an earlier or a later part that says more, from 0 to 1. */
  echoOfEarlier: number;
  echoOfLater: number;
  series: Series | undefined;
}

/** Shared by all the parts that have these words as their title. */
export interface Title {
  words: string;
  terms: string[];
  hints: number;
  isPartName: boolean;
  uses: number;
}

export interface Series {
  parts: Facts[];
  /** How many lines they take up. */
  lines: number;
}
