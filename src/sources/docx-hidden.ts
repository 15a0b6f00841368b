/** Cuts hidden text and comments out of a Word document's XML, since the converter does not know of hidden text. */
import { type AppliedStyles, parseHidingStyles } from './docx-hidden-styles.ts';
import type { HiddenParts } from './hidden.ts';
import { type Attribute, isOn, walkXml } from './office-xml.ts';

interface OpenElement extends AppliedStyles {
  name: string;
  start: number;
  /** How many cuts had been made when it began. */
  cutsBefore: number;
  /** For a run: what its own formatting says, which outranks its styles. */
  vanishes?: boolean;
  /** Why all of it is cut. An `unread` element is cut without being counted. */
  cut?: 'passage' | 'comment' | 'unread' | undefined;
  holdsHidden?: boolean;
  holdsShown?: boolean;
}

/** A part that lacks all of these, and has no hiding style, is spared the time that parsing takes. */
const MAY_HIDE = /vanish|hidden|comment(?:Reference|s\b)/;
/** These parts of a run show nothing. A field's marks must stay in pairs, even where some of them are hidden. */
const MARKS = new Set(['rPr', 'fldChar', 'instrText', 'delText', 'lastRenderedPageBreak']);
/** With only hidden content, these would leave an empty row, a link's address or a check box behind. */
const WRAPPERS = new Set(['tr', 'hyperlink', 'fldSimple', 'sdt']);

/** Gives a function that strips one part of the document, or one slice of its body after the other. */
export function createHiddenTextStripper(stylesXml: string, hidden: HiddenParts): (xml: string) => string {
  const stylesHide = parseHidingStyles(stylesXml);
  /** A slice may go on with a table whose style was named in the slice before it. */
  let lastTable: string | undefined;

  return (xml) => {
    if (!stylesHide && !MAY_HIDE.test(xml)) return xml;
    const cuts: [start: number, end: number][] = [];
    const open: OpenElement[] = [];
    let isInPassage = false;
    let depthInCut = 0;

    /** Most elements state a property of their grandparent, as in `<w:r><w:rPr><w:vanish/>`. */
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
      // The cells below a merged one need its row.
      if (name === 'vMerge') owner.holdsShown = true;
    }

    function findReasonToCut(name: string, attribute: Attribute, parent: OpenElement): OpenElement['cut'] {
      if (name === 'commentReference') return 'comment';
      // The converter reads only the fallback of a drawing that is saved in two forms.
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
