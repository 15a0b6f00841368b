/**
 * The keywords that hint at what a piece of a document is. Each key, such as `steps` or `praise`, is called a hint. No
 * hint decides anything alone: a neural network weighs them all. A keyword is a whole word, a stem that ends in `*`,
 * or two words joined by `_`. In a script without spaces, such as Chinese, it is any run of characters.
 */
const VOCABULARY = {
  /** The names of sections that only a bug report has. */
  steps: `repro* steps str expected actual observed desired environment browser os platform version* device happen* symptom* workaround* describe
    acceptance user_story use_case motivation alternatives stack_trace traceback logs screenshot*
    schritte erwart* tatsächlich* umgebung étapes attendu* environnement pasos passos esperado entorno ambiente шаги воспроизв* ожидаем* фактическ* окружение
    复现 重现 步骤 预期 期望 实际 环境 再現 手順 期待 実際 環境 현상 재현 기대 환경`,
  /** The names of sections and fields within a single finding. */
  part: `description detail* problem issue bug error cause analysis diagnosis explanation evidence impact risk fix solution change approach
    recommendation suggestion proposal remediation mitigation resolution rationale why reason consequence* effect scenario exploit* attack poc proof example* code before after
    current* behavio* result output file location* line lines where affected component type category severity priority status labels effort confidence likelihood
    cwe cvss owasp wcag reference note context vulnerable suggested proposed recommended possible root owner
    beschreibung ursache lösung* auswirkung* vorschlag empfehlung datei problème correctif fichier problema descripción descrição descrizione solución solução soluzione
    causa impacto archivo arquivo ubicación local recomendación recomendação correção riesgo risco проблема описание решение файл причина рекомендация исправление
    描述 原因 影响 影響 位置 文件 方案 現象 现象 対策 場所 설명 원인 위치 영향`,
  /** The names of sections that list several findings. */
  findings: `findings issues bugs problems defects vulnerabilities concerns observations weaknesses warnings errors blockers gaps risks smells flaws
    nits nitpick* limitations debt ideas requests feedback comments broken wrong
    befunde fehler probleme mängel schwächen problèmes constats anomalies problemas hallazgos achados errores erros vulnerabilidades falhas problemi
    проблемы ошибки замечания баги уязвимости недостатки vấn_đề sorunlar masalah temuan błędy problemy 问题 問題 缺陷 漏洞 发现 指摘 課題 不具合 문제 이슈 버그 취약점`,
  advice: `recommendations suggestions improve* enhancements optimi* opportunities features future nice hardening
    empfehlungen verbesser* recommandations amélior* recomendaciones recomendações mejoras melhorias sugerencias sugestões рекомендации улучшен* предложения
    建议 建議 改进 优化 改善 推奨 提案 개선 권장 제안`,
  severity: `p0 p1 p2 p3 p4 blocker blocking critical high major serious important medium moderate low minor trivial info informational
    kritisch* hoch mittel niedrig critique* majeur* mineur* moyen* crític* grave* alta alto altos media medio medios média médio médios baja bajo bajos baixa baixo baixos menor*
    критич* высок* средн* низк* важн* 严重 嚴重 高危 中危 低危 中等 轻微 高优 中优 低优 致命 重大 軽微 심각 높음 중간 낮음`,
  action: `action actions todo todos to_do tasks follow_up* followup* next_step* backlog remaining outstanding open pending prevent* corrective homework
    aufgaben maßnahmen nächste_schritte offen* tâches à_faire prochain* tareas tarefas acciones ações próximos pendientes pendências encaminhamentos compromisos задачи действия
    待办 待辦 行动 下一步 后续 タスク アクション 宿題 再発防止 次回 할_일 액션 다음 과제`,
  /** The names of sections that prioritise or schedule findings that were listed earlier. */
  plan: `roadmap plan phase week sprint priorit* order immediate* short_term long_term medium_term quick_wins top first matrix timeline
    plano fase prioridad* prioridade* inmediat* imediat* план приоритет* 计划 路线 优先级 顺序 阶段 立即 短期 长期 優先 우선순위`,
  summary: `summary overview conclusion* verdict assessment tl_dr tldr abstract intro* overall final closing executive takeaway* recap bottom_line
    zusammenfassung einleitung überblick fazit résumé synthèse resumen resumo sumário introducción conclusi* conclusão введение итог* выводы заключение резюме
    概述 概要 概览 摘要 总结 總結 总体 总览 结论 結論 汇总 まとめ 総評 サマリ はじめに 요약 결론 개요`,
  context: `scope method* architecture structure stack metrics statistics stats numbers score* rating* grade legend references links resources appendix glossary disclaimer
    contents about background purpose goal* tools checklist testing tests verif* coverage compliance reviewed checked looked tried files author* reviewer* auditor date branch commit
    lessons learned decision* discussion notes questions definition* classification roles threat_model how_to usage inventory
    umfang contexte alcance escopo metodolog* arquitectura arquitetura referencias decisiones decisões архитектура 范围 架构 评分 统计 附录 参考 背景 验证 测试 決定 讨论 범위 참고 결정 논의`,
  praise: `strength* positive* good great excellent well works working pass passed passes ok fine clean clear solid strong proper properly correct correctly secure safe
    consistent* comprehensive robust nice highlights praise compliant best_practices non_issue* no_issues false_positive* keep
    stärken gut positiv* forts fortalezas fuertes fortes bien bom boa buen* хорошо сильные плюсы 优点 亮点 优势 良好 做得好 通过 良い 강점 장점`,
  done: `fixed resolved done complete completed closed implemented applied addressed remediated added removed updated changed shipped changelog already
    erledigt behoben corrigé* résolu* terminé* corregid* resuelt* completad* hecho corrigid* resolvid* concluíd* feito исправлен* решен* выполнен* готово
    已修 已解决 已完成 已处理 済 完了 완료 해결됨`,
  fault: `no not never cannot can_t doesn_t don_t isn_t won_t without missing lack* fail* crash* hang* freez* break* broken leak* slow wrong lost lose* ignor* stale unused
    incorrect* inconsisten* outdated duplicat* hardcoded hard_coded unsafe insecure weak exposed unbounded unvalidated unhandled race injection too only but instead silent* potential
    nicht kein* fehlt fehlend* pas sans manqu* sin falta* não sem не нет без отсутств* không 缺少 缺失 没有 无法 未 不 错误 ない 없 않`,
  demand: `should must need* consider recommend* could ought will please todo
    soll* muss doit devrait debe* deve* нужно следует надо 应 需要 べき 必要 필요`,
  /** Imperative verbs. They count only as the first word of a text. */
  command: `add remove fix use implement update make create write move replace rename refactor improve enable disable ensure check verify review document set setup configure
    extract split support allow show handle validate investigate test run build define send prepare schedule finish research migrate reduce delete clean convert provide
    agregar añadir adicionar implementar crear criar corregir corrigir revisar ajouter добавить исправить сделать`,
  meeting: `meeting* minutes attendee* attendance present participants attending absent apologies agenda standup stand_up retro* sync kickoff postmortem post_mortem incident outage
    protokoll besprechung teilnehm* anwesend* réunion compte_rendu présents reunión acta asistentes participantes reunião ata pauta участники встреч* протокол
    会议 會議 参会 議事録 出席 参加者 회의* 참석*`,
  review:
    'review audit report analysis auditor* revisi* revisão revue relatório informe bericht ревью аудит отч* 审查 审计 报告 監査 レビュー 리뷰',
  /** Filler words, which may appear in a name but mean nothing alone. */
  filler:
    'the an of to and or for in on it this that is i we you what how did when my other additional relevant de del la el do da du des der die zur zum',
};

const SIGNS = {
  tick: /[✅✔☑✓👍]/u,
  cross: /[❌✗✘⚠❗🚨🐛⛔]/u,
  light: /[🔴🟠🟡🟢🔵🟥🟧🟨🟩]/u,
};

export type Hint = keyof typeof VOCABULARY | keyof typeof SIGNS;

export const HINTS = [...Object.keys(VOCABULARY), ...Object.keys(SIGNS)] as Hint[];
/** The bit of each hint. A set of hints is stored as one number. */
export const BIT = Object.fromEntries(HINTS.map((hint, at) => [hint, 1 << at])) as Record<Hint, number>;

const UNSPACED = /[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]/;
const wholeWords = new Map<string, number>();
const stems = new Map<string, number>();
const runs: [string, number][] = [];
const pairStarts = new Set<string>();
for (const [hint, entries] of Object.entries(VOCABULARY)) {
  for (const entry of entries.split(/\s+/)) {
    const word = entry.replace('*', '');
    const table = entry.endsWith('*') ? stems : wholeWords;
    if (word.includes('_')) pairStarts.add(word.split('_')[0] ?? '');
    if (UNSPACED.test(word) && !word.includes('_')) runs.push([word, BIT[hint as Hint]]);
    else table.set(word, (table.get(word) ?? 0) | BIT[hint as Hint]);
  }
}

/** Returns the words of a text, in lower case. */
export function splitWords(text: string): string[] {
  const lower = text.toLowerCase();
  return (
    (/[^\0-~]/.test(lower) ? lower.normalize('NFC').match(/[\p{L}\p{N}]+/gu) : lower.match(/[a-z\d]+/g)) ?? []
  );
}

/** Like `splitWords`, but in a script without spaces each pair of adjacent characters is a word. */
export function splitTerms(text: string): string[] {
  const words = splitWords(text);
  if (!UNSPACED.test(text)) return words;
  return words.flatMap((word) =>
    UNSPACED.test(word) && word.length > 2
      ? Array.from(word.slice(1), (_, at) => word.slice(at, at + 2))
      : word,
  );
}

const known = new Map<string, number>();

function hintsOfWord(word: string): number {
  let hints = known.get(word);
  if (hints !== undefined) return hints;
  hints = wholeWords.get(word) ?? 0;
  for (let length = 2; length <= Math.min(word.length, 14); length++)
    hints |= stems.get(word.slice(0, length)) ?? 0;
  if (UNSPACED.test(word)) for (const [run, bit] of runs) if (word.includes(run)) hints |= bit;
  if (known.size > 50_000) known.clear();
  known.set(word, hints);
  return hints;
}

/** Returns the hints of each word. If the vocabulary lists two words as a pair, both get only the pair's hints. */
function hintsByWord(words: string[]): number[] {
  const hints = words.map(hintsOfWord);
  words.forEach((word, at) => {
    const pair = pairStarts.has(word) && at + 1 < words.length ? hintsOfWord(`${word}_${words[at + 1]}`) : 0;
    if (pair & ~hintsOfWord(word)) hints[at] = hints[at + 1] = pair;
  });
  return hints;
}

export function findHints(text: string, words: string[] = splitWords(text)): number {
  let hints = hintsByWord(words).reduce((all, some, at) => all | (at === 0 ? some : some & ~BIT.command), 0);
  if (/[^\0-~]/.test(text))
    for (const [sign, pattern] of Object.entries(SIGNS)) if (pattern.test(text)) hints |= BIT[sign as Hint];
  return hints;
}

/**
 * Returns true if the text is a short name made only of filler words and keywords of the hints in `bits`. For example,
 * "Steps to reproduce" is a name for `BIT.steps`.
 */
export function isNameFor(bits: number, text: string): boolean {
  if (text.length > 60) return false;
  const words = splitWords(text.replace(/(?<=\S) ?\([^()]*\)/, ''));
  const hints = hintsByWord(words);
  return (
    hints.some((some) => some & bits) &&
    hints.every(
      (some, at) => some & (bits | BIT.filler) && !(UNSPACED.test(words[at] ?? '') && text.length > 12),
    )
  );
}

/** Returns true if the text names a section within one finding, such as "Steps" or "Suggested fix". */
export function isPartName(text: string): boolean {
  return isNameFor(BIT.part | BIT.steps, text) || /^\W*(?:问题|問題|建议|修复|修复建议|문제)\W*$/.test(text);
}

/** Returns true if the text is only a name such as "Action items" or "Next steps". `hints` must be the text's hints. */
export function namesActionsOnly(text: string, hints: number): boolean {
  return (hints & BIT.action) !== 0 && isNameFor(BIT.action | BIT.plan, text.replace(/items?|points?/i, ''));
}

const SEVERITY =
  /^(?:p[0-4]|blocker|critical|high|major|medium|moderate|low|minor|trivial|info|informational)$/;

/** Returns the priority (`P0` to `P4`) or the lower-case severity in a text. For "High priority" it returns `high`. */
export function findSeverity(text: string): string | undefined {
  return splitWords(text.slice(0, 500))
    .find(isSeverity)
    ?.replace(/^p(?=\d)/, 'P');
}

export function isSeverity(word: string): boolean {
  return SEVERITY.test(word.toLowerCase());
}
