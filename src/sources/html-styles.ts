/**
 * Works out the CSS that decides whether an element is visible, from its `style` attribute and the page's inline style
 * sheets.
 */
import type { AtRule, Container, Root } from 'postcss';
import parseCss from 'postcss-safe-parser';
import type { DomNode } from './html-dom.ts';

interface Declaration {
  property: string;
  value: string;
  /** If two declarations set the same property, the one with the greater weight applies. */
  weight: number;
}

interface Rule {
  selector: string;
  declarations: Declaration[];
}

const [ORDER, TAG, CLASS, ID, INLINE, IMPORTANT] = [1, 1e7, 1e9, 1e11, 1e13, 1e14];
/** This limit keeps the time for each element short, however large the style sheets are. */
const MOST_RULES_FOR_A_NAME = 200;
/** Matches the at-rules whose content always applies. Rules for print, or for some screen widths, are ignored. */
const ALWAYS_APPLIES = /^(?:layer|supports|media (?:only )?(?:screen|all)$)/;

/** Returns a function that gives an element's own styles by property. Inherited styles are not included. */
export function createStyleResolver(sheets: string[]): (element: DomNode) => Map<string, string> {
  const rules = indexRules(sheets.join('\n').replaceAll('<!--', ''));
  // Parsed `style` attributes are cached, because thousands of elements may have the same one.
  const inline = new Map<string, Declaration[]>();
  return (element) => {
    const classes = element.getAttribute('class')?.split(/\s+/) ?? [];
    const names = [
      '',
      element.localName,
      `#${element.getAttribute('id')}`,
      ...classes.map((name) => `.${name}`),
    ];
    const style = element.getAttribute('style') ?? '';
    if (!inline.has(style)) inline.set(style, listDeclarations(parseCss(style) as Root, INLINE));
    const declarations = [...new Set(names)]
      .flatMap((name) => rules.get(name) ?? [])
      .flatMap(({ selector, declarations }) => (matches(element, selector) ? declarations : []))
      .concat(inline.get(style) ?? []);
    return new Map(
      declarations.sort((a, b) => a.weight - b.weight).map(({ property, value }) => [property, value]),
    );
  };
}

/**
 * Builds an index of the rules that set `display` or `visibility`. A rule's key is a class, an ID or a tag that its
 * selector requires, such as `.note` for `div > .note`.
 */
function indexRules(css: string): Map<string, Rule[]> {
  const rules = new Map<string, Rule[]>();
  let order = 0;
  (parseCss(css) as Root).walkRules((rule) => {
    const stated = listDeclarations(rule, ORDER * order++).filter(({ property }) =>
      /^(?:display|visibility)$/.test(property),
    );
    if (stated.length === 0 || !alwaysApplies(rule.parent)) return;
    for (const selector of rule.selectors) {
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
  });
  return rules;
}

function alwaysApplies(block: Container | undefined): boolean {
  if (block?.type !== 'atrule') return block?.type === 'root';
  const { name, params, parent } = block as AtRule;
  return ALWAYS_APPLIES.test(`${name} ${params}`) && alwaysApplies(parent);
}

function weigh(selector: string): number {
  const count = (pattern: RegExp): number => selector.match(pattern)?.length ?? 0;
  return ID * count(/#/g) + CLASS * count(/[.:[]/g) + TAG * count(/(?:^|[\s>+~])[a-z]/gi);
}

function listDeclarations({ nodes = [] }: Container, weight: number): Declaration[] {
  return nodes.flatMap((node) =>
    node.type === 'decl'
      ? {
          property: node.prop.toLowerCase(),
          value: node.value.trim().toLowerCase(),
          weight: weight + (node.important ? IMPORTANT : 0),
        }
      : [],
  );
}

function matches(element: DomNode, selector: string): boolean {
  try {
    return element.matches(selector);
  } catch {
    // A browser also ignores a selector that it does not understand.
    return false;
  }
}
