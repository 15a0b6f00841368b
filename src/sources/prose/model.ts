/**
 * A small neural network with one hidden layer. It gives two scores to a part of a document, such as a section or a
 * list item. `holds` is high if the part contains anything to file. `several` is high if the part contains several
 * findings and not just one. docs/reading.md says how the weights are trained.
 */
import { EVIDENCE, type Evidence } from './evidence.ts';

/** Both scores are log-odds. */
export interface Scores {
  holds: number;
  several: number;
}

/**
 * The network's weights, each multiplied by 100. Every input has an array of weights. The first two connect the input
 * straight to the scores `holds` and `several`, bypassing the hidden layer.
 */
export interface Weights {
  /** The weights of each named input. After the first two, there is one weight for each hidden unit. */
  evidence: Record<string, number[]>;
  hidden: number[][];
  words: Record<string, number[]>;
}

export type Model = (evidence: Evidence) => Scores;

export const logistic = (score: number): number => 1 / (1 + Math.exp(-score));

export function loadModel({ evidence, hidden, words }: Weights): Model {
  const width = 2 + hidden.length;
  const rows = new Float32Array(EVIDENCE.length * width);
  for (const [at, name] of EVIDENCE.entries()) rows.set(evidence[name] ?? [], at * width);
  return ({ values, words: seen }) => {
    const sums = new Float32Array(width);
    for (let at = 0; at < values.length; at++) {
      const value = (values[at] as number) / 100;
      if (value === 0) continue;
      for (let unit = 0; unit < width; unit++)
        (sums[unit] as number) += (rows[at * width + unit] as number) * value;
    }
    const scores = { holds: sums[0] as number, several: sums[1] as number };
    const add = ([holds = 0, several = 0]: number[], value: number): void => {
      scores.holds += (holds * value) / 100;
      scores.several += (several * value) / 100;
    };
    for (const [unit, row] of hidden.entries()) add(row, Math.max(0, sums[2 + unit] as number));
    for (const [word, value] of seen) add(words[word] ?? [], value);
    return scores;
  };
}
