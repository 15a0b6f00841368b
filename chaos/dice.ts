import { createHash } from 'node:crypto';

/** Seeded choices. Each name has a stream of its own, so the timing of one part never changes another's draws. */
export class Dice {
  readonly #stream: string;
  #draws = 0;

  constructor(seed: number, name: string) {
    this.#stream = `${seed}/${name}`;
  }

  /** From `low` up to, but without, `high`. */
  between(low: number, high: number): number {
    const draw = createHash('sha256')
      .update(`${this.#stream}/${this.#draws++}`)
      .digest()
      .readUInt32BE();
    return low + Math.floor((draw / 2 ** 32) * (high - low));
  }

  percent(chance: number): boolean {
    return this.between(0, 100) < chance;
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.between(0, choices.length)] as T;
  }

  /** Each name once, and then by their weights, without end. */
  *deal<Name extends string>(table: Record<Name, { weight: number }>): Generator<Name, never> {
    const names = Object.keys(table) as Name[];
    yield* names;
    const weighted = names.flatMap((name) => Array<Name>(table[name].weight).fill(name));
    for (;;) yield this.pick(weighted);
  }
}
