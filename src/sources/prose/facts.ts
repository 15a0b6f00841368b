/** What is measured about each part of a document, such as a section or a list item, to decide if it is a finding. */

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
  /** The text that serves as the part's title. It is a field's name or leading bold words, or else the opening line. */
  title: Title;
  /** The words of the part's opening line. */
  terms: string[];
  /** The kinds of keyword, such as `fault` or `praise`, in the part's first sentences. `words.ts` gives each a bit. */
  textHints: number;
  isFinished: boolean;
  /** True if the part's text, or one of its fields, says that nothing needs to be done. */
  isDismissed: boolean;
  /**
   * These two counts cover this part and all parts inside it. `places` is the number of parts that mention a code
   * location, such as `app.ts:12`. `codeLines` is the number of lines of code.
   */
  places: number;
  codeLines: number;
  /**
   * How closely the part's title matches that of a more detailed part, from 0 to 1. An item in a recap scores high.
   * `echoOfEarlier` compares with the parts before this one, and `echoOfLater` with those after it.
   */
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
