/** Walks the XML of an Office file. Namespace prefixes are removed from names, because each program chooses its own. */
import sax from 'sax';

/** Gives the value of one of an element's attributes. */
export type Attribute = (name: string) => string | undefined;

export interface Visitor {
  /** `start` is the offset of the element's opening tag. */
  open(name: string, attribute: Attribute, start: number): void;
  /** `end` is the offset just after the element's closing tag. */
  close?(end: number, name: string): void;
  text?(): void;
}

const withoutPrefix = (name: string): string => name.slice(name.indexOf(':') + 1);

const STEP_CHARACTERS = 65_536;

export function walkXml(xml: string, visitor: Visitor): void {
  Array.from(walkXmlInSteps(xml, visitor));
}

/** Like `walkXml`, but yields after each chunk, so that the caller can stop early in a large file. */
export function* walkXmlInSteps(xml: string, { open, close, text }: Visitor): Generator<void> {
  const parser = sax.parser(true);
  // Errors are ignored here. The library that reads the content afterwards decides whether the file is too damaged.
  parser.onerror = () => parser.resume();
  // The XML may have several top-level elements, so it is wrapped in a made-up root. Without the root, the sax parser
  // would raise an error for every character of text after the first element, which is slow.
  parser.write('<root>');
  parser.position = 0;
  parser.onopentag = ({ name, attributes }) => {
    const attribute: Attribute = (wanted) => {
      for (const key in attributes)
        if (withoutPrefix(key) === wanted && !key.startsWith('xmlns:')) return attributes[key] as string;
      return undefined;
    };
    open(withoutPrefix(name), attribute, parser.startTagPosition - 1);
  };
  parser.onclosetag = (name) => close?.(parser.position, withoutPrefix(name));
  if (text) parser.ontext = text;
  for (let at = 0; at < xml.length; at += STEP_CHARACTERS) {
    parser.write(xml.slice(at, at + STEP_CHARACTERS));
    yield;
  }
}

/** Returns the attributes of each element that has this name. */
export function listElements(xml: string, wanted: string): Attribute[] {
  const found: Attribute[] = [];
  walkXml(xml, { open: (name, attribute) => name === wanted && found.push(attribute) });
  return found;
}

/** Returns true if an attribute's value means "true", which Office writes as `1`, `true` or `on`. */
export function isOn(value: string | undefined): boolean {
  return /^\s*(?:1|true|on)\s*$/i.test(value ?? '');
}
