/**
 * Computes the probability that each part of a document, such as a section or a list item, is a finding, a group of
 * findings, or context that is not filed. If the document has a regular structure, such as one flat list, a rule
 * decides with certainty. Otherwise a small neural network ("the model") scores each part. Those scores are then
 * adjusted to agree with the part's neighbours and children.
 */

import { getOrCreate } from '../../contracts/collections.ts';
import { createEvidenceReader } from './evidence.ts';
import type { Facts, Series } from './facts.ts';
import { isFinished, saysAllIsDone } from './finished.ts';
import { gatherFacts } from './gather-facts.ts';
import type { Lines } from './lines.ts';
import { loadModel, logistic, type Model, type Scores } from './model.ts';
import { isContainer, type Part } from './part.ts';
import { PRIORS } from './priors.ts';
import { type Rulings, readByRule, type Surroundings } from './regular.ts';
import { StandIns } from './stand-ins.ts';
import type { Judge, Odds, Verdict } from './verdicts.ts';
import weights from './weights.json' with { type: 'json' };

/** A part whose text says something like "no action needed" is at most this likely to be a finding. */
const IF_TAKEN_BACK = 0.6;
/** A part that looks like a section of a single bug report, or of a README, is at most this likely to be a finding. */
const IF_SUSPECT = 0.8;
const LEFT_OUT: Odds = { finding: 0, group: 0, context: 1 };
const CERTAIN: Record<Verdict, Odds> = {
  finding: { finding: 1, group: 0, context: 0 },
  group: { finding: 0, group: 1, context: 0 },
  context: LEFT_OUT,
};

const defaultModel = loadModel(weights);

/** Creates the object that gives the probabilities for a document's parts. It computes nothing until first asked. */
export function createJudge(
  lines: Lines,
  root: Part,
  given: Surroundings,
  model: Model = defaultModel,
): Judge {
  let readOdds: ((part: Part) => Odds) | undefined;
  let rulings: Rulings | undefined;
  const askModel = (part: Part): Odds => {
    readOdds ??= createOddsReader(lines, root, given.title, model);
    return readOdds(part);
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

/** Returns a function that gives the model's odds for each part of a document. */
function createOddsReader(
  lines: Lines,
  document: Part,
  title: string | undefined,
  model: Model,
): (part: Part) => Odds {
  const standIns = new StandIns();
  const all = gatherFacts(document, lines, title, standIns);
  const root = all[0] as Facts;
  const factsByPart = new Map(all.map((facts) => [facts.part, facts]));
  const readEvidence = createEvidenceReader(all);
  const scoresByPart = new Map<Facts, Scores>();
  const means = new Map<Series, Scores>();
  const oddsByPart = new Map<Part, Odds>();
  return oddsOf;

  function oddsOf(part: Part): Odds {
    const facts = factsByPart.get(part);
    return getOrCreate(oddsByPart, part, () =>
      facts ? weigh(facts) : isFinished(part) ? LEFT_OUT : oddsOf(standIns.of(part)),
    );
  }

  function weigh(facts: Facts): Odds {
    const { part, parent } = facts;
    // Finished tasks, quotations and stray table rows are never findings.
    if (facts.isFinished || (part.kind === 'paragraph' && /^[>|]/.test(part.words))) return LEFT_OUT;
    const scores = pooled(facts);
    const isTakenBack = facts.isDismissed && scores.several < 0 && parent;
    const holds = Math.min(logistic(scores.holds), isTakenBack ? IF_TAKEN_BACK : 1);
    const [only, other] = part.children;
    // A part is never a group if splitting it would give the same single finding.
    const isWhole = !only || (!parent && !other && only.children.length === 0 && only.kind !== 'heading');
    const several = isWhole ? 0 : isContainer(part) ? 1 : logistic(scores.several);
    // A part can be a group only if it contains a finding. `empty` is the probability that it contains none.
    const empty =
      holds * several < 0.02
        ? 0
        : part.children.reduce((product, child) => product * oddsOf(child).context, 1);
    const [finding, group] = [holds * (1 - several), holds * several * (1 - empty)];
    const context = parent ? 1 - holds : allDone(several * empty, group);
    const sum = finding + group + context;
    return sum > 0 ? { finding: finding / sum, group: group / sum, context: context / sum } : LEFT_OUT;
  }

  /**
   * Estimates the probability that the document has no open finding. That is zero unless some part is marked as done,
   * or a line says something like "all issues are fixed".
   */
  function allDone(empty: number, group: number): number {
    const showsSo = (facts: Facts): boolean => facts.isFinished || facts.children.some(showsSo);
    const saysSo = lines.all.slice(0, 2000).some((line) => saysAllIsDone(line.slice(0, 300)));
    return Math.max(showsSo(root) ? empty * empty : 0, saysSo ? group * (1 / IF_TAKEN_BACK - 1) : 0);
  }

  /**
   * Moves a part's scores towards the mean of its series, which is the set of similarly formatted parts, such as the
   * items of one list. The longer the series, the further the scores move.
   */
  function pooled(facts: Facts): Scores {
    const { series } = facts;
    const own = score(facts);
    if (!series || series.parts.length < 2) return own;
    const mean = getOrCreate(means, series, () => averageScores(series.parts.map(score)));
    const pull = Math.min(0.9, series.parts.length / (series.parts.length + 3));
    return {
      holds: own.holds + (mean.holds - own.holds) * pull,
      several: own.several + (mean.several - own.several) * pull,
    };
  }

  function score(facts: Facts): Scores {
    const known = scoresByPart.get(facts);
    if (known) return known;
    const scores = model(readEvidence(facts));
    for (const { applies, holds = 0, several = 0 } of Object.values(PRIORS)) {
      if (!applies(facts, root)) continue;
      scores.holds += holds;
      scores.several += several;
    }
    scoresByPart.set(facts, scores);
    return scores;
  }
}

function averageScores(scores: Scores[]): Scores {
  const mean = (name: keyof Scores): number =>
    scores.reduce((sum, score) => sum + score[name], 0) / scores.length;
  return { holds: mean('holds'), several: mean('several') };
}
