/** Works out the styles that decide whether an element is seen, from its `style` and the page's own style sheets. */

export interface StyledElement {
  localName: string;
  getAttribute(name: string): string | null;
  matches(selector: string): boolean;
}

interface Declaration {
  property: string;
  value: string;
  /** Of two declarations of one property, the heavier one applies. */
  weight: number;
}

interface Rule {
  selector: string;
  declarations: Declaration[];
}

const [ORDER, TAG, CLASS, ID, INLINE, IMPORTANT] = [1, 1e7, 1e9, 1e11, 1e13, 1e14];
/** This keeps the time for each element short, whatever a page's style sheets hold. */
const MOST_RULES_FOR_A_NAME = 200;
/** Rules for print, or for some widths of the screen, do not apply. */
const ALWAYS_APPLIES = /^@(?:layer|supports|media\s+(?:only\s+)?(?:screen|all)$)/;

/** Gives a function that lists an element's own styles by property. Nothing is inherited here. */
export function createStyleResolver(sheets: string[]): (element: StyledElement) => Map<string, string> {
  const rules = indexRules(withoutComments(sheets.join('\n')));
  return (element) => {
    const classes = element.getAttribute('class')?.split(/\s+/) ?? [];
    const names = [
      '',
      element.localName,
      `#${element.getAttribute('id')}`,
      ...classes.map((name) => `.${name}`),
    ];
    const declarations = [...new Set(names)]
      .flatMap((name) => rules.get(name) ?? [])
      .flatMap(({ selector, declarations }) => (matches(element, selector) ? declarations : []))
      .concat(parseDeclarations(withoutComments(element.getAttribute('style') ?? ''), INLINE));
    return new Map(
      declarations.sort((a, b) => a.weight - b.weight).map(({ property, value }) => [property, value]),
    );
  };
}

/** Files each rule about `display` or `visibility` under a class, an ID or a tag that its elements must have. */
function indexRules(css: string): Map<string, Rule[]> {
  const rules = new Map<string, Rule[]>();
  const blocks: { selectors: string; applies: boolean }[] = [];
  let order = 0;
  for (const [, text = '', brace] of css.matchAll(/([^{}]*)([{}]|$)/g)) {
    if (brace === '{') {
      const selectors = text
        .slice(text.lastIndexOf(';') + 1)
        .replace('<!--', '')
        .trim();
      const outer = blocks.at(-1);
      blocks.push({ selectors, applies: !outer || (outer.applies && ALWAYS_APPLIES.test(outer.selectors)) });
      continue;
    }
    const block = blocks.pop();
    const stated = parseDeclarations(text, ORDER * order++).filter(({ property }) =>
      /^(?:display|visibility)$/.test(property),
    );
    if (!block?.applies || stated.length === 0) continue;
    for (const selector of block.selectors.split(',').map((written) => written.trim())) {
      const last =
        selector
          .split(/[\s>+~]/)
          .at(-1)
          ?.split(/[:[]/)[0] ?? '';
      const name = last.match(/[.#]?[\w-]+/g)?.at(-1) ?? '';
      const specificity = weigh(selector);
      const declarations = stated.slice(-4).map((one) => ({ ...one, weight: one.weight + specificity }));
      const filed = rules.get(name) ?? [];
      if (filed.length < MOST_RULES_FOR_A_NAME) rules.set(name, [...filed, { selector, declarations }]);
    }
  }
  return rules;
}

function weigh(selector: string): number {
  const count = (pattern: RegExp): number => selector.match(pattern)?.length ?? 0;
  return ID * count(/#/g) + CLASS * count(/[.:[]/g) + TAG * count(/(?:^|[\s>+~])[a-z]/gi);
}

function parseDeclarations(css: string, weight: number): Declaration[] {
  return css
    .toLowerCase()
    .split(';')
    .flatMap((declaration) => {
      const [property = '', value, priority] = declaration.split(/[:!]/, 3).map((part) => part.trim());
      return value ? { property, value, weight: weight + (priority === 'important' ? IMPORTANT : 0) } : [];
    });
}

function matches(element: StyledElement, selector: string): boolean {
  try {
    return element.matches(selector);
  } catch {
    // A browser also ignores a selector that it does not understand.
    return false;
  }
}

const withoutComments = (css: string): string => css.replace(/\/\*.*?(?:\*\/|$)/gs, '');
