/**
 * Gives each part its odds. A part of a regular document is certain. For any other, the model's scores are turned into
 * odds that agree with its neighbours and with what it holds.
 */
import { type Evidence, evidenceIn } from './evidence.ts';
import type { Facts, Series } from './facts.ts';
import { isFinished, saysAllIsDone } from './finished.ts';
import { factsOf } from './gather-facts.ts';
import type { Lines } from './lines.ts';
import { logistic, type Model, modelOf, type Scores } from './model.ts';
import { isContainer, type Part } from './part.ts';
import { PRIORS } from './priors.ts';
import { type Rulings, readByRule, type Surroundings } from './regular.ts';
import { StandIns } from './stand-ins.ts';
import type { Judge, Odds, Verdict } from './verdicts.ts';
import weights from './weights.json' with { type: 'json' };

/** The most that a finding, or a document, is believed in where its own words seem to take it back. */
const IF_TAKEN_BACK = 0.6;
/** The most that a finding is believed in where the rule takes it for a piece of a report or a README. */
const IF_SUSPECT = 0.8;
const LEFT_OUT: Odds = { finding: 0, group: 0, context: 1 };
const CERTAIN: Record<Verdict, Odds> = {
  finding: { finding: 1, group: 0, context: 0 },
  group: { finding: 0, group: 1, context: 0 },
  context: LEFT_OUT,
};

const checkedIn = modelOf(weights);

/** Nothing is measured until odds are asked for. */
export function judgeOf(lines: Lines, root: Part, given: Surroundings, model: Model = checkedIn): Judge {
  let odds: DocumentOdds | undefined;
  let rulings: Rulings | undefined;
  const askModel = (part: Part): Odds => {
    odds ??= new DocumentOdds(lines, root, given.title, model);
    return odds.of(part);
  };
  return {
    isFinished,
    oddsOf(part) {
      rulings ??= readByRule(lines, root, given, () => askModel(root).finding > 0.5);
      const ruling = rulings.get(part);
      if (ruling && ruling !== 'suspect') return CERTAIN[ruling];
      const { finding, group, context } = askModel(part);
      const excess = ruling ? Math.max(0, finding - IF_SUSPECT) : 0;
      return { finding: finding - excess, group, context: context + excess };
    },
  };
}

class DocumentOdds {
  readonly #lines: Lines;
  readonly #root: Facts;
  readonly #model: Model;
  readonly #facts: Map<Part, Facts>;
  readonly #evidenceOf: (facts: Facts) => Evidence;
  readonly #scores = new Map<Facts, Scores>();
  readonly #means = new Map<Series, Scores>();
  readonly #standIns = new StandIns();
  readonly #odds = new Map<Part, Odds>();

  constructor(lines: Lines, root: Part, title: string | undefined, model: Model) {
    const all = factsOf(root, lines, title, this.#standIns);
    this.#lines = lines;
    this.#root = all[0] as Facts;
    this.#model = model;
    this.#facts = new Map(all.map((facts) => [facts.part, facts]));
    this.#evidenceOf = evidenceIn(all);
  }

  of(part: Part): Odds {
    const facts = this.#facts.get(part);
    const odds =
      this.#odds.get(part) ??
      (facts ? this.#weigh(facts) : isFinished(part) ? LEFT_OUT : this.of(this.#standIns.of(part)));
    this.#odds.set(part, odds);
    return odds;
  }

  #weigh(facts: Facts): Odds {
    const { part, parent } = facts;
    // A quotation is another's words, and a row without a table is a header that is left over.
    if (facts.isFinished || (part.kind === 'paragraph' && /^[>|]/.test(part.words))) return LEFT_OUT;
    const scores = this.#pooled(facts);
    const isTakenBack = facts.isDismissed && scores.several < 0 && parent;
    const holds = Math.min(logistic(scores.holds), isTakenBack ? IF_TAKEN_BACK : 1);
    const [only, other] = part.children;
    // One line of text is the same finding whether it is split or not.
    const isWhole = !only || (!parent && !other && only.children.length === 0 && only.kind !== 'heading');
    const several = isWhole ? 0 : isContainer(part) ? 1 : logistic(scores.several);
    // A group is only as likely as that something in it is a finding.
    const empty =
      holds * several < 0.02
        ? 0
        : part.children.reduce((product, child) => product * this.of(child).context, 1);
    const [finding, group] = [holds * (1 - several), holds * several * (1 - empty)];
    const context = parent ? 1 - holds : this.#allDone(facts, several * empty, group);
    const sum = finding + group + context;
    return sum > 0 ? { finding: finding / sum, group: group / sum, context: context / sum } : LEFT_OUT;
  }

  /** Whoever files a document means it to hold something, unless it shows or says that all is done. */
  #allDone(root: Facts, empty: number, group: number): number {
    const showsSo = (facts: Facts): boolean => facts.isFinished || facts.children.some(showsSo);
    const saysSo = this.#lines.all.slice(0, 2000).some((line) => saysAllIsDone(line.slice(0, 300)));
    return Math.max(showsSo(root) ? empty * empty : 0, saysSo ? group * (1 / IF_TAKEN_BACK - 1) : 0);
  }

  /** A part's scores are drawn towards those of its series, the more so the longer that is. */
  #pooled(facts: Facts): Scores {
    const { series } = facts;
    const own = this.#scoresOf(facts);
    if (!series || series.parts.length < 2) return own;
    const mean = this.#means.get(series) ?? meanOf(series.parts.map((other) => this.#scoresOf(other)));
    this.#means.set(series, mean);
    const pull = Math.min(0.9, series.parts.length / (series.parts.length + 3));
    return {
      holds: own.holds + (mean.holds - own.holds) * pull,
      several: own.several + (mean.several - own.several) * pull,
    };
  }

  #scoresOf(facts: Facts): Scores {
    const known = this.#scores.get(facts);
    if (known) return known;
    const scores = this.#model(this.#evidenceOf(facts));
    for (const { applies, holds = 0, several = 0 } of Object.values(PRIORS)) {
      if (!applies(facts, this.#root)) continue;
      scores.holds += holds;
      scores.several += several;
    }
    this.#scores.set(facts, scores);
    return scores;
  }
}

function meanOf(scores: Scores[]): Scores {
  const mean = (name: keyof Scores): number =>
    scores.reduce((sum, score) => sum + score[name], 0) / scores.length;
  return { holds: mean('holds'), several: mean('several') };
}
