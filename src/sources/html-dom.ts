/** The parts of the DOM that the HTML readers use. A text node has no `localName`. */
export interface DomNode {
  nodeName: string;
  localName: string;
  textContent: string;
  ownerDocument: { createElement(tag: string): DomNode };
  parentNode: DomNode;
  firstChild: DomNode | null;
  nextSibling: DomNode | null;
  getAttribute(name: string): string | null;
  setAttribute(name: string, value: string): void;
  hasAttribute(name: string): boolean;
  matches(selector: string): boolean;
  querySelectorAll(selector: string): DomNode[];
  remove(): void;
  replaceChild(replacement: DomNode, child: DomNode): void;
}
