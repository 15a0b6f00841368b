/**
 * Finds the texts that are most similar to a given one. Similarity is measured by shared words, and rare words count
 * more (TF-IDF cosine). Only the best candidates are scored in full, so a query takes the same time however many texts
 * there are.
 */
import { setImmediate } from 'node:timers/promises';
import { getOrCreate } from '../../contracts/collections.ts';
import { splitWords, stemWord } from './words.ts';

export interface Text {
  title: string;
  body: string;
}

export interface Neighbour {
  position: number;
  /** The similarity, from 0 (no term in common) to 1. */
  likeness: number;
}

/** Only this many characters of a body are compared, because the rest of a long one is mostly logs. */
export const COMPARED_LENGTH = 2000;
/** The weight of the title, relative to the body. The body's length does not change it. */
const TITLE_WEIGHT = 0.6;
/**
 * This is added to the number of texts when a word's rarity is computed. Otherwise, among only a few texts, every
 * shared word would count as common.
 */
const UNSEEN_TEXTS = 100;
const POSTINGS_READ = 3000;
const SCORED_IN_FULL = 20;
const AT_ONCE = 200;

/** A sparse vector: the IDs of a text's terms, and the weight of each. */
interface Vector {
  terms: number[];
  weights: number[];
}

type Counted = Record<'terms' | 'inTitle' | 'inBody', number[]>;

export class TextIndex {
  readonly #termIds = new Map<string, number>();
  readonly #termsOfWord = new Map<string, number[]>();
  /**
   * This has one entry for each term. `positions` lists the texts that contain the term, in ascending order, and
   * `weights` has the term's weight in each of them.
   */
  readonly #postings: { positions: number[]; weights: number[] }[] = [];
  readonly #vectors: Vector[] = [];
  readonly #scores: Float64Array;

  /**
   * Builds the index, which takes seconds for a large tracker. The work pauses regularly, so that the worker can keep
   * sending heartbeats to Temporal.
   */
  static async of(texts: Text[]): Promise<TextIndex> {
    const index = new TextIndex(texts.length);
    const counted: Counted[] = [];
    for (const [position, text] of texts.entries()) {
      counted.push(index.#count(text, position));
      if (position % AT_ONCE === 0) await setImmediate();
    }
    for (const [position, counts] of counted.entries()) {
      index.#vectors.push(index.#weigh(counts));
      if (position % AT_ONCE === 0) await setImmediate();
    }
    return index;
  }

  private constructor(size: number) {
    this.#scores = new Float64Array(size);
  }

  /** Returns the texts in the range [`start`, `end`) that are most similar to the text at `position`, best first. */
  nearest(position: number, start: number, end: number): Neighbour[] {
    const { terms, weights } = this.#vectors[position] as Vector;
    const own = new Map(terms.map((term, at) => [term, weights[at] ?? 0]));
    return this.#candidates(own, start, end)
      .map((other) => {
        const { terms, weights } = this.#vectors[other] as Vector;
        const likeness = terms.reduce((sum, term, at) => sum + (own.get(term) ?? 0) * (weights[at] ?? 0), 0);
        return { position: other, likeness };
      })
      .sort((a, b) => b.likeness - a.likeness || a.position - b.position);
  }

  #count({ title, body }: Text, position: number): Counted {
    const [terms, inTitle, inBody]: [number[], number[], number[]] = [[], [], []];
    const places = new Map<number, number>();
    const count = (text: string, counts: number[]): void => {
      for (const word of splitWords(text)) {
        for (const term of this.#termIdsFor(word)) {
          const at = places.get(term) ?? terms.length;
          if (at === terms.length) {
            places.set(term, at);
            [terms[at], inTitle[at], inBody[at]] = [term, 0, 0];
            this.#postings[term]?.positions.push(position);
          }
          counts[at] = (counts[at] ?? 0) + 1;
        }
      }
    };
    count(title, inTitle);
    count(body.slice(0, COMPARED_LENGTH), inBody);
    return { terms, inTitle, inBody };
  }

  #weigh({ terms, inTitle, inBody }: Counted): Vector {
    const rarity = terms.map((term) => Math.log((this.#scores.length + UNSEEN_TEXTS) / this.#uses(term)));
    const [title = [], body = []] = [inTitle, inBody].map((counts) =>
      counts.map((count, at) => count && (1 + Math.log(count)) * (rarity[at] ?? 0)),
    );
    // A body of a few words must not outweigh its title.
    const bodyWeight = Math.min((vectorLength(title) || 1) / vectorLength(body), 1);
    const sum = title.map((weight, at) => TITLE_WEIGHT * weight + bodyWeight * (body[at] ?? 0));
    const length = vectorLength(sum);
    const weights = sum.map((weight) => weight / length);
    for (const [at, term] of terms.entries()) this.#postings[term]?.weights.push(weights[at] ?? 0);
    return { terms, weights };
  }

  #termIdsFor(word: string): number[] {
    const addTerm = (): number => this.#postings.push({ positions: [], weights: [] }) - 1;
    return getOrCreate(this.#termsOfWord, word, () =>
      stemWord(word).map((term) => getOrCreate(this.#termIds, term, addTerm)),
    );
  }

  #uses(term: number): number {
    return this.#postings[term]?.positions.length ?? 0;
  }

  #candidates(own: Map<number, number>, start: number, end: number): number[] {
    const scores = this.#scores;
    const seen: number[] = [];
    let left = POSTINGS_READ;
    for (const [term, weight] of [...own].sort(([a], [b]) => this.#uses(a) - this.#uses(b))) {
      const { positions = [], weights = [] } = this.#postings[term] ?? {};
      for (let at = firstFrom(positions, start); left > 0 && (positions[at] ?? end) < end; at++, left--) {
        const other = positions[at] ?? 0;
        if (scores[other] === 0) seen.push(other);
        scores[other] = (scores[other] ?? 0) + weight * (weights[at] ?? 0);
      }
    }
    const best: { other: number; score: number }[] = [];
    for (const other of seen) {
      const score = scores[other] ?? 0;
      scores[other] = 0;
      if (score <= (best[SCORED_IN_FULL - 1]?.score ?? 0)) continue;
      best.splice(best.findLastIndex((better) => better.score >= score) + 1, 0, { other, score });
      best.splice(SCORED_IN_FULL);
    }
    return best.map(({ other }) => other);
  }
}

const vectorLength = (weights: number[]): number =>
  Math.sqrt(weights.reduce((sum, weight) => sum + weight ** 2, 0));

/** Returns the index of the first number that is at least `start`. The numbers must be sorted. */
function firstFrom(numbers: number[], start: number): number {
  let [low, high] = [0, numbers.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((numbers[middle] ?? 0) < start) low = middle + 1;
    else high = middle;
  }
  return low;
}
