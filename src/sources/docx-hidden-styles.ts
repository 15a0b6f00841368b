/** Works out which of a Word document's styles hide their text. */
import { isOn, walkXml } from './office-xml.ts';

interface Style {
  base?: string | undefined;
  hides?: boolean;
}

/** The styles that apply to a run of text. If one is undefined, the document's default style of that type applies. */
export interface AppliedStyles {
  table?: string | undefined;
  paragraph?: string | undefined;
  character?: string | undefined;
}

const TYPES = ['table', 'paragraph', 'character'] as const;
const LONGEST_CHAIN = 100;

/**
 * Returns a function that tests whether styles hide a run of text, or undefined if no style in the document hides
 * anything.
 */
export function parseHidingStyles(xml: string): ((applied: AppliedStyles) => boolean) | undefined {
  if (!xml.includes('vanish')) return undefined;
  const styles = new Map<string | undefined, Style>();
  const defaults = new Map<string | undefined, Style>();
  const path: string[] = [];
  let style: Style = {};
  let hidesAll = false;
  walkXml(xml, {
    open(name, attribute) {
      if (name === 'style') {
        style = {};
        styles.set(attribute('styleId') ?? '', style);
        if (isOn(attribute('default'))) defaults.set(attribute('type'), style);
      }
      if (name === 'basedOn') style.base = attribute('val');
      if (name === 'vanish' && path.at(-2) === 'style') style.hides = isOn(attribute('val') ?? 'on');
      if (name === 'vanish' && path.at(-2) === 'rPrDefault') hidesAll = isOn(attribute('val') ?? 'on');
      path.push(name);
    },
    close: () => path.pop(),
  });

  function hides(named: Style | undefined): boolean | undefined {
    for (let [at, steps] = [named, 0]; at && steps < LONGEST_CHAIN; at = styles.get(at.base), steps++)
      if (at.hides !== undefined) return at.hides;
    return undefined;
  }
  // Hiding is a toggle (ECMA-376, part 1, 17.7.3), so a hidden character style inside a hidden paragraph style is
  // visible.
  return (applied) =>
    hidesAll ||
    TYPES.filter((type) => hides(styles.get(applied[type]) ?? defaults.get(type))).length % 2 === 1;
}
