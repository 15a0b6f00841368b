/**
 * Removes hidden text and comments from a Word document's XML, because the converter would treat hidden text as
 * visible.
 */
import { type AppliedStyles, parseHidingStyles } from './docx-hidden-styles.ts';
import type { HiddenParts } from './hidden.ts';
import { type Attribute, isOn, walkXml } from './office-xml.ts';

interface OpenElement extends AppliedStyles {
  name: string;
  start: number;
  /** The number of ranges that were already marked for removal when this element opened. */
  cutsBefore: number;
  /** For a run of text: true if its direct formatting hides it, and false if that shows it. Either overrides styles. */
  vanishes?: boolean;
  /** If set, why the whole element is removed. An `unread` element is removed without being reported. */
  cut?: 'passage' | 'comment' | 'unread' | undefined;
  holdsHidden?: boolean;
  holdsShown?: boolean;
}

/** XML that matches none of these words is not parsed, unless the document has a style that hides text. */
const MAY_HIDE = /vanish|hidden|comment(?:Reference|s\b)/;
/**
 * Elements that display nothing. They are kept even inside hidden text, partly because the begin and end marks of a
 * Word field must stay paired.
 */
const MARKS = new Set(['rPr', 'fldChar', 'instrText', 'delText', 'lastRenderedPageBreak']);
/**
 * These elements are removed if all their content is hidden. Otherwise an empty row, a link's address or a check box
 * would remain.
 */
const WRAPPERS = new Set(['tr', 'hyperlink', 'fldSimple', 'sdt']);

/**
 * Returns a function that removes hidden content from XML. Call it with one XML file from the docx archive, or with
 * consecutive slices of the document's body.
 */
export function createHiddenTextStripper(stylesXml: string, hidden: HiddenParts): (xml: string) => string {
  const stylesHide = parseHidingStyles(stylesXml);
  /** The style of the last table. It is kept because the next slice may continue that table without naming it again. */
  let lastTable: string | undefined;

  return (xml) => {
    if (!stylesHide && !MAY_HIDE.test(xml)) return xml;
    const cuts: [start: number, end: number][] = [];
    const open: OpenElement[] = [];
    let isInPassage = false;
    let depthInCut = 0;

    /**
     * Records a property, such as "hidden", that an XML element sets. The property usually applies to the element's
     * grandparent (`owner`). For example, in `<w:r><w:rPr><w:vanish/>`, `vanish` hides the text in `r`.
     */
    function applyProperty(
      name: string,
      attribute: Attribute,
      parent: OpenElement,
      owner: OpenElement,
    ): void {
      if (name === 'vanish' && owner.name === 'r') owner.vanishes = isOn(attribute('val') ?? 'on');
      if (name === 'rStyle' && owner.name === 'r') owner.character = attribute('val');
      if (name === 'pStyle' && owner.name === 'p') owner.paragraph = attribute('val');
      if (name === 'tblPr' && parent.name === 'tbl') parent.table = undefined;
      if (name === 'tblStyle' && owner.name === 'tbl') owner.table = attribute('val');
      if (name === 'hidden' && owner.name === 'tr' && isOn(attribute('val') ?? 'on')) owner.cut = 'passage';
      if (name === 'docPr' && isOn(attribute('hidden'))) parent.cut = 'passage';
      // A row with a merged cell is kept, because the rows below depend on it.
      if (name === 'vMerge') owner.holdsShown = true;
    }

    function findReasonToCut(name: string, attribute: Attribute, parent: OpenElement): OpenElement['cut'] {
      if (name === 'commentReference') return 'comment';
      // A drawing can be saved in two forms, `Choice` and a fallback. The converter reads only the fallback.
      if (name === 'comment' || name === 'Choice') return 'unread';
      if (/visibility\s*:\s*hidden/.test(attribute('style') ?? '')) return 'passage';
      if (parent.name !== 'r' || MARKS.has(name)) return undefined;
      if (parent.vanishes ?? stylesHide?.(parent)) return 'passage';
      [parent.holdsShown, isInPassage] = [true, false];
      return undefined;
    }

    walkXml(xml, {
      open(name, attribute, start) {
        const [parent, owner] = [open.at(-1), open.at(-2)];
        if (parent?.cut) return void depthInCut++;
        if (parent && owner) applyProperty(name, attribute, parent, owner);
        if (name === 'p') isInPassage = false;
        open.push({
          name,
          start,
          cutsBefore: cuts.length,
          table: name === 'tbl' ? lastTable : parent?.table,
          paragraph: name === 'p' ? undefined : parent?.paragraph,
          cut: parent && findReasonToCut(name, attribute, parent),
        });
      },
      close(end) {
        if (depthInCut > 0) return void depthInCut--;
        const { name, start, cutsBefore, cut, table, holdsHidden, holdsShown } = open.pop() as OpenElement;
        if (name === 'tbl') lastTable = table;
        if (cut === 'comment' || (cut === 'passage' && !isInPassage)) hidden.add(cut);
        isInPassage ||= cut === 'passage';
        if (cut || (WRAPPERS.has(name) && holdsHidden && !holdsShown))
          cuts.splice(cutsBefore, Infinity, [start, end]);
        const parent = open.at(-1);
        if (!parent) return;
        parent.holdsHidden ||= holdsHidden || cut === 'passage';
        parent.holdsShown ||= holdsShown && !cut;
      },
    });
    return [...cuts, [xml.length]].map(([start], at) => xml.slice(cuts[at - 1]?.[1] ?? 0, start)).join('');
  };
}
