/** Fits the network by averaged stochastic gradient descent, with dropout and weight decay. */
import { EVIDENCE } from '../../src/sources/prose/evidence.ts';
import { logistic, type Weights } from '../../src/sources/prose/model.ts';
import type { Example } from './examples.ts';
import { Random } from './random.ts';

const TUNING = {
  units: 20,
  epochs: 24,
  rate: 0.008,
  decay: 0.05,
  dropout: 0.2,
  wordRate: 2,
  patience: 0.3,
};
/** A word is learnt only if the documents of this many repositories have it, so that none is any one project's. */
const REPOSITORIES = 5;

export function train(examples: Example[]): Weights {
  const { units, epochs, rate, decay, dropout, wordRate, patience } = TUNING;
  const words = commonWords(examples);
  const width = 2 + units;
  // One array holds the rows of the evidence, then those of the hidden units, then those of the words.
  const firstUnit = EVIDENCE.length * width;
  const firstWord = firstUnit + 2 * units;
  const wordAt = new Map(words.map((word, at) => [word, firstWord + 2 * at]));
  const random = new Random(1);
  const weights = new Float32Array(firstWord + 2 * words.length).map((_, at) =>
    at >= firstWord ? 0 : (random.next() - 0.5) * (at < firstUnit ? 0.1 : 0.5),
  );
  const rows = examples.map(({ evidence: { values, words }, weight, holds, several }) => ({
    values,
    filled: Uint16Array.from(values.keys()).filter((at) => values[at]),
    known: [...words].flatMap(([word, value]) =>
      wordAt.has(word) ? { at: wordAt.get(word) as number, value } : [],
    ),
    weight,
    targets: [holds, several],
  }));

  const [sums, steps] = [new Float32Array(width), new Float32Array(width)];
  const learn = ({ values, filled, known, weight, targets }: (typeof rows)[number]): void => {
    const kept = filled.filter(() => !random.chance(dropout));
    sums.fill(0);
    for (const at of kept) {
      const value = (values[at] as number) / (1 - dropout);
      for (let unit = 0; unit < width; unit++)
        (sums[unit] as number) += (weights[at * width + unit] as number) * value;
    }
    steps.fill(0);
    for (const [output, target] of targets.entries()) {
      if (target === undefined) continue;
      let score = sums[output] as number;
      for (let unit = 0; unit < units; unit++)
        score += (weights[firstUnit + 2 * unit + output] as number) * Math.max(0, sums[2 + unit] as number);
      for (const { at, value } of known) score += (weights[at + output] as number) * value;
      const error = logistic(score) - Number(target);
      if (Math.abs(error) < 0.002) continue;
      // An example that the model finds absurd is often a matter of the label's taste, and counts for less.
      const step = rate * Math.max(1, weight) * error * Math.max(1 - Math.abs(error), 0.001) ** patience;
      steps[output] = step;
      for (let unit = 0; unit < units; unit++) {
        const [at, sum] = [firstUnit + 2 * unit + output, sums[2 + unit] as number];
        if (sum <= 0) continue;
        (steps[2 + unit] as number) += step * (weights[at] as number);
        (weights[at] as number) -= step * sum;
      }
      for (const { at, value } of known) (weights[at + output] as number) -= step * value * wordRate;
    }
    for (const at of steps[0] || steps[1] ? kept : []) {
      const value = (values[at] as number) / (1 - dropout);
      for (let unit = 0; unit < width; unit++)
        (weights[at * width + unit] as number) -= (steps[unit] as number) * value;
    }
  };

  const average = new Float32Array(weights.length);
  for (let epoch = 0; epoch < epochs; epoch++) {
    for (const row of random.shuffled(rows)) if (random.chance(row.weight)) learn(row);
    weights.forEach((weight, at) => {
      weights[at] = weight * (1 - decay);
      if (epoch >= epochs / 2) (average[at] as number) += weight / (epochs / 2);
    });
  }
  const hundredths = (from: number, count: number): number[] =>
    Array.from(average.subarray(from, from + count), (weight) => Math.round(weight * 100) || 0);
  const telling = (rows: [string, number[]][]): Record<string, number[]> =>
    Object.fromEntries(rows.filter(([, row]) => row.some((weight) => Math.abs(weight) > 3)));
  return {
    evidence: telling(EVIDENCE.map((name, at) => [name, hundredths(at * width, width)])),
    hidden: Array.from({ length: units }, (_, unit) => hundredths(firstUnit + 2 * unit, 2)),
    words: telling(words.map((word, at) => [word, hundredths(firstWord + 2 * at, 2)])),
  };
}

function commonWords(examples: Example[]): string[] {
  const repositories = new Map<string, Set<string>>();
  for (const { evidence, repo } of examples)
    for (const word of evidence.words.keys())
      repositories.set(word, (repositories.get(word) ?? new Set()).add(repo));
  return [...repositories].flatMap(([word, repos]) => (repos.size >= REPOSITORIES ? word : [])).sort();
}
