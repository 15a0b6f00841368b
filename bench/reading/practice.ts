/**
 * Short, tidy documents whose findings are known by construction. Public documents are mostly long,
 * and too few to show each way in which people set out a few notes. They are used for training only.
 */
import type { Labelled } from './labels.ts';
import {
  DETAILS,
  EVENTS,
  FACTS,
  FAULTS,
  NAMES,
  PLACES,
  PRAISE,
  PRODUCTS,
  TALK,
  TASKS,
  TERSE,
  WORDS,
} from './phrases.ts';
import type { Random } from './random.ts';

/** Marks the line where a finding starts, until the text is finished. */
const START = '\0';

export function practiceDocument(random: Random): Omit<Labelled, 'repo'> {
  const writer = new Writer(random);
  const kind = random.pick([
    'review',
    'review',
    'review',
    'review',
    'list',
    'list',
    'minutes',
    'incident',
    'report',
    'report',
  ] as const);
  const lines = writer[kind]().flat().join('\n').trim().split('\n');
  const findings = lines.flatMap((line, at) => (line.includes(START) ? at + 1 : []));
  return {
    path: 'notes.md',
    text: lines.join('\n').replaceAll(START, ''),
    findings,
    single: kind === 'report',
  };
}

class Writer {
  readonly #random: Random;
  /** Plain text has labels such as "Scope:" in place of headings. */
  readonly #plain: boolean;
  readonly #label: string;
  readonly #gap: string[];
  readonly #faults: string[];
  readonly #said: string[] = [];
  readonly #style: string;
  readonly #body: string;
  readonly #numbering: string;
  /** How often a title stands again under another topic. */
  readonly #repeats: number;
  /** How many sentences a finding's text has at most. */
  readonly #length: number;
  /** Its findings are in words that tell nothing, so that their shape must. */
  readonly #isOdd: boolean;
  #isReport = false;
  #count = 0;

  constructor(random: Random) {
    this.#random = random;
    this.#plain = random.chance(0.2);
    this.#label = random.pick(['N:', 'N:', 'N\n', '**N**']);
    this.#gap = random.chance(0.5) ? [''] : [];
    this.#repeats = random.pick([0, 0, 0, 0, 0.5]);
    this.#length = random.pick([1, 1, 1, 3, 12]);
    this.#isOdd = random.chance(0.25);
    this.#faults = this.#isOdd
      ? FAULTS.map(() => this.#oddWords(1, 5))
      : random.shuffled([...FAULTS, ...(this.#length > 3 ? TERSE : [])]);
    const headed = this.#plain
      ? ['section', 'bold', 'record']
      : ['heading', 'heading', 'heading', 'heading', 'bold'];
    this.#style = random.pick([
      ...headed,
      'bullet',
      'bullet',
      'number',
      'lead',
      'place',
      'task',
      'table',
      'tagged',
      ...(this.#plain ? ['ruled'] : []),
    ]);
    this.#body = random.pick([
      'prose',
      'prose',
      'prose',
      'fields',
      'bullets',
      'facts',
      'steps',
      'parts',
      'foreign',
      'linked',
    ]);
    this.#numbering = random.pick(['', '', '', 'N. ', 'N. ', 'Finding N: ', 'Bug N: ', 'SEC-N: ', 'G.N ']);
  }

  review(): string[][] {
    const random = this.#random;
    const context = (most: number): string[][] =>
      random.some(NAMES.context, 0, most).map((name) => this.#section(name, FACTS));
    const praise = (): string[][] =>
      random.chance(0.25) ? [this.#section(random.pick(NAMES.praise), PRAISE)] : [];
    const groups = random.pick([
      [''],
      random.some(NAMES.findings, 1, 1),
      random.some(NAMES.severity, 2, 3),
      random.some(NAMES.topic, 2, random.pick([3, 3, 9])),
    ]);
    const isBare = groups[0] === '' && this.#style !== 'heading';
    const top = groups.length > 1 && random.chance(0.25) ? 1 : 2;
    const numbered = groups.length > 1 && (this.#numbering === 'G.N ' || random.chance(0.2));
    const title =
      top === 1 || random.chance(0.15)
        ? []
        : this.#title(`${random.pick(PRODUCTS)} ${random.pick(NAMES.review)}`);
    const before = isBare || top === 1 ? [] : [...context(2), ...praise()];
    const remark = (): string[] =>
      !this.#plain && random.chance(0.1)
        ? [random.pick(['Seen', 'Cart', 'More below.', random.pick(TALK)]), '']
        : [];
    const findings = groups.map((name, at) => [
      ...(name ? this.#heading(numbered ? `${at + 1}. ${name}` : name, top) : []),
      ...(top === 1 ? [] : remark()),
      ...this.#findings(
        random.int(groups.length > 1 ? 1 : 2, random.pick([2, 4, 5])),
        name ? top + 1 : top,
        at + 1,
      ),
    ]);
    const intro =
      top === 1 && !this.#plain && random.chance(0.4)
        ? [`# ${random.pick(['About this list', 'Known problems', 'Introduction'])}`, '', this.#prose(), '']
        : [];
    if (top === 1 || isBare) return [title, intro, ...findings];
    const recap = random.chance(0.35) ? [this.#recap()] : [];
    const index = this.#style === 'heading' && random.chance(0.15) ? [this.#index()] : [];
    return [title, ...before, ...index, ...findings, ...praise(), ...recap, ...context(1)];
  }

  list(): string[][] {
    const random = this.#random;
    const title = random.pick([
      [],
      [],
      this.#title(random.pick(['TODO', 'Notes', 'Bugs', 'Ideas', 'Sprint 4'])),
      ['From the call with the client', ...this.#gap],
      ['I found these:', ...this.#gap],
      ['Results of the day.', ''],
      [random.pick(['Seen', 'Hello,', 'Cart']), ''],
      ['See below.', '', 'From: client@example.org', 'Subject: Feedback', ''],
    ]);
    const closing = random.pick([
      [],
      [],
      [],
      ['Thanks!'],
      ['Overall this is close.'],
      ['Let me know if you want patches.'],
    ]);
    if (random.chance(0.5))
      return [
        title,
        this.#findings(random.int(title.length > 0 ? 1 : 2, 6), 2, 1),
        this.#isHeaded() ? [] : closing,
      ];
    const items = random.some(
      random.pick([TASKS, FAULTS, ['A', 'Apples', 'Logo', 'Login', 'Docs', 'Pears']]),
      2,
      6,
    );
    return [title, this.#items(items.map((item) => START + item)), closing];
  }

  minutes(): string[][] {
    const random = this.#random;
    const inline = random.chance(0.3);
    if (random.chance(0.12)) {
      const nested = (task: string): string[] =>
        random.pick([[`  - AI: ${START}${task}`], ['  - Action items:', `    - ${START}${task}`]]);
      const topics = random
        .some(NAMES.topic, 2, 3)
        .map((topic) => [
          `- ${topic}`,
          ...nested(random.pick(TASKS)),
          ...random.some(TALK, 0, 1).map((talk) => `  - ${talk}`),
        ]);
      return [this.#title(random.pick(NAMES.meeting)), ...topics];
    }
    const isNumbered = this.#plain && random.chance(0.5);
    const talk = random
      .some(NAMES.talk, 1, 3)
      .map((name, at) => [
        ...(isNumbered
          ? [`${at + 1}. ${name}`, random.pick(['', '- ']) + random.pick(TALK), ...(inline ? [] : [''])]
          : this.#section(name, TALK)),
        ...(inline
          ? [
              `${random.pick(['Action: ', '**Action item:** ', 'TODO: ', '- [ ] ', '- AI: '])}${START}${random.pick(TASKS)}`,
              '',
            ]
          : []),
      ]);
    return [
      this.#title(`${random.pick(NAMES.meeting)}, 4 May`),
      random.pick([
        [],
        ['Attendees: design, support, back end', ''],
        [...this.#heading('Present', 2), '- Design', '- Support', ''],
      ]),
      ...talk,
      random.chance(0.3)
        ? [
            ...this.#heading(random.pick(NAMES.seen), 2),
            ...this.#items(random.some(FAULTS, 2, 4).map((fault) => START + fault)),
          ]
        : [],
      inline && random.chance(0.5) ? [] : this.#actions(),
    ];
  }

  incident(): string[][] {
    const random = this.#random;
    const sections = random.some(NAMES.incident, 2, 5).map((name) => this.#section(name, DETAILS));
    sections.splice(random.int(1, 2), 0, [
      ...this.#heading('Timeline', 2),
      ...this.#items(random.some(EVENTS, 2, 5)),
    ]);
    return [
      this.#title(
        `${random.pick(['Postmortem', 'Incident report', 'Outage review'])}: ${random.pick(FAULTS)}`,
      ),
      ...sections,
      this.#actions(),
    ];
  }

  report(): string[][] {
    this.#isReport = true;
    const random = this.#random;
    const fault = START + random.pick(FAULTS.slice(0, -12).filter((title) => title.split(' ').length > 3));
    const title = random.pick([
      this.#title(fault),
      this.#title(fault),
      this.#title(`[bug] ${fault}`),
      [...this.#title('Bug report'), `Title: ${fault}`, 'Severity: low', ''],
    ]);
    const steps = ['1. Open the page', '2. Press Save', '3. Reload', ''];
    if (random.chance(0.08))
      return [
        this.#title(START + random.pick(TASKS.slice(0, -5))),
        [random.pick(DETAILS), '', ...this.#items(random.some(NAMES.topic, 2, 3), '- [ ] ')],
      ];
    if (random.chance(0.25)) {
      const facts = random.pick([
        [],
        [random.pick(DETAILS)],
        ['- OS: Linux', '- Version: 2.1'],
        [...steps, 'Expected: it is kept', 'Actual: it is gone'],
        [
          random.pick(['Seen with:', 'It happens for:']),
          ...this.#items(random.some([...FACTS, ...DETAILS], 2, 3)),
        ],
      ]);
      return [title, facts];
    }
    const sections = random
      .some(NAMES.report, 2, random.pick([4, 5, 16]))
      .map((name) => this.#section(name, random.pick([DETAILS, DETAILS, FACTS, FAULTS])));
    if (random.chance(0.5)) sections.splice(1, 0, [...this.#heading(random.pick(NAMES.steps), 2), ...steps]);
    // A report that was copied from a tracker has its comments below it.
    const comments =
      sections.length > 8
        ? random.some(sections, 2, 6).map((section) => ['---', '', '[comment]', '', ...section])
        : [];
    return [title, ...sections, ...comments];
  }

  #title(words: string): string[] {
    return [this.#plain ? words : `# ${words}`, ''];
  }

  #heading(words: string, level: number): string[] {
    return [
      this.#plain
        ? (this.#isReport ? this.#label : 'N:').replace('N', words)
        : `${'#'.repeat(level)} ${words}`,
      ...this.#gap,
    ];
  }

  #section(name: string, stock: string[]): string[] {
    const random = this.#random;
    const entries = random.some(stock, 2, 4);
    const table = [
      '| Area | Result |',
      '|---|---|',
      ...entries.map((entry) => `| ${entry} | ${random.pick(['fine', 'pass', '12'])} |`),
      '',
    ];
    const prose = [
      entries
        .map((entry) => entry.replace(/\.?$/, '.'))
        .slice(0, random.int(1, 3))
        .join(' '),
      '',
    ];
    return [
      ...this.#heading(name, 2),
      ...random.pick([
        prose,
        prose,
        this.#items(entries),
        this.#items(entries),
        stock === FACTS || stock === PRAISE ? table : prose,
      ]),
    ];
  }

  #items(entries: string[], marker = this.#random.pick(['- ', '- ', '* ', 'N. '])): string[] {
    return [...entries.map((entry, at) => marker.replace('N', `${at + 1}`) + entry), ''];
  }

  #actions(): string[] {
    const random = this.#random;
    const tasks = random.some(TASKS, 1, 4).map((task) => START + task + random.pick(['', '', '.']));
    const table = [
      '| Action | Owner | Due |',
      '|---|---|---|',
      ...tasks.map((task) => `| ${task} | Ops | Friday |`),
      '',
    ];
    return [
      ...this.#heading(random.pick(NAMES.actions), 2),
      ...random.pick([this.#items(tasks), this.#items(tasks), this.#items(tasks, '- [ ] '), table]),
    ];
  }

  #isHeaded(): boolean {
    return ['heading', 'bold', 'section', 'record', 'ruled'].includes(this.#style);
  }

  #index(): string[] {
    const rows = this.#said.map((title, at) => `| F-${at + 1} | ${title} |`);
    return [
      ...this.#heading(this.#random.pick(['Findings', 'Summary', 'Overview']), 2),
      '| ID | Title |',
      '|---|---|',
      ...rows,
      '',
    ];
  }

  /** It names the findings again, in a few of their words. */
  #recap(): string[] {
    const random = this.#random;
    const entries = this.#said.slice(0, random.int(2, 4)).map((title) => {
      const words = title
        .toLowerCase()
        .split(' ')
        .filter((word) => word.length > 3);
      const some = random.some(words, 1, 2).join(' ');
      return random.pick([
        title,
        `Fix the ${some}`,
        `Fix ${random.int(1, 3)}`,
        `**${some}** - ${random.pick(['do this', 'change it', 'handle it'])} before the release.`,
      ]);
    });
    return [...this.#heading(random.pick(NAMES.recap), 2), ...this.#items(entries)];
  }

  #findings(count: number, level: number, group: number): string[] {
    const random = this.#random;
    // The same title may stand under several topics.
    const titles = this.#faults
      .splice(0, count)
      .map((title) => (group > 1 && random.chance(this.#repeats) ? (this.#said[0] ?? title) : title));
    if (this.#said.length > 0 && new Set(titles).size < titles.length) titles.splice(1);
    this.#said.push(...titles);
    const each = (write: (title: string, detail: string) => string): string[] =>
      titles.map((title) => START + write(title, random.pick(DETAILS)));
    const more = random.chance(0.5);
    switch (this.#style) {
      case 'bullet':
        return this.#items(
          each((title, detail) => (more ? `${title}. ${detail}` : title)),
          '- ',
        );
      case 'number':
        return this.#items(
          each((title, detail) => (more ? `${title}\n   ${detail}` : title)),
          'N. ',
        );
      case 'lead':
        return this.#items(
          each(
            (title, detail) =>
              `**${title}** - ${detail}${more ? `\n   - File: ${random.pick(PLACES)}\n   - Fix: guard it` : ''}`,
          ),
        );
      case 'place':
        return this.#items(
          each((title) => `**\`${random.pick(PLACES)}:${random.int(3, 300)}\`:** ${title}.`),
        );
      case 'tagged':
        return this.#items(
          each((title) => `${random.pick(['Bug', 'Bug', 'bug', 'feature'])}: ${title}`),
          '- ',
        );
      case 'ruled':
        return each((title, detail) => `${title}\n${detail}\n\n---\n`);
      case 'task':
        return this.#items(
          each((title) => title),
          '- [ ] ',
        );
      case 'table':
        return [
          `| ${random.pick(['Issue', 'Finding', 'Problem', 'Title'])} | Severity | Notes |`,
          '|---|---|---|',
          ...each((title, detail) => `| ${title} | ${random.pick(['High', 'Low'])} | ${detail} |`),
          '',
        ];
    }
    return titles.flatMap((title, at) => {
      const number = this.#numbering.replace('G.N', `${group}.${at + 1}`).replace('N', `${++this.#count}`);
      const opening = {
        heading: `${'#'.repeat(level)} ${number}${title}`,
        bold: `**${number}${title}**`,
        record: `${this.#gap.length > 0 ? '**Title:**' : 'Title:'} ${title}`,
      }[this.#style];
      return [
        START + (opening ?? `${number || `${this.#count}. `}${title}`),
        ...this.#gap,
        ...this.#text(level),
        '',
      ];
    });
  }

  #oddWords(least: number, most: number): string {
    const words = this.#random.some(WORDS, least, most).join(' ');
    return words.replace(/^./, (letter) => letter.toUpperCase()) + this.#random.pick(['', '', ' 7']);
  }

  /** Wrapped lines, in one paragraph or several. */
  #prose(): string {
    if (this.#isOdd) return `${this.#oddWords(1, 8)}.`;
    const breaks = [' ', '\n', '\n', '\n\n'];
    return this.#random
      .some(DETAILS, 1, this.#length)
      .reduce((text, sentence) => text + this.#random.pick(breaks) + sentence);
  }

  #text(level: number): string[] {
    const [one, two] = [this.#prose(), this.#random.pick(DETAILS)];
    const part = (name: string): string =>
      this.#style === 'heading' ? `${'#'.repeat(level + 1)} ${name}` : `${name}:`;
    return (
      {
        fields: [
          `Severity: ${this.#random.pick(['high', 'low'])}`,
          ...this.#gap,
          `File: ${this.#random.pick(PLACES)}`,
          '',
          one,
        ],
        bullets: this.#random.chance(0.5) ? [one, '', `- ${two}`, '- with 10,000 rows'] : [one],
        facts: this.#random.pick([
          ['- with large files', '- only on phones'],
          ['- **Severity:** low', `- **File:** ${PLACES[0]}`],
          ['1. Ask for a copy', '2. Open it'],
          [one],
        ]),
        foreign: [part('Tausta'), one, '', part('Ehdotus'), two],
        linked: [...this.#random.some(DETAILS, 0, 3), '', 'See [the report](https://tracker.example/12)'],
        steps: ['Steps:', '1. Open the page', '2. Press Save', '', `Expected: ${one}`],
        parts: [part('Problem'), one, '', part('Fix'), two],
      }[this.#body] ?? [one]
    );
  }
}
