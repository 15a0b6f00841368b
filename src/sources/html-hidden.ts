/**
 * Removes the elements of a web page that a browser would not show. No script is run, and no style sheet is fetched.
 */

// @ts-expect-error The package declares its types under another name.
import { createDocument } from '@mixmark-io/domino';
import type { HiddenParts } from './hidden.ts';
import type { DomNode } from './html-dom.ts';
import { createStyleResolver } from './html-styles.ts';

/** The visibility that an element's children inherit. */
interface Look {
  isGone?: boolean;
  isInvisible?: boolean;
  hasNoSize?: boolean;
}

/** A page that contains none of these words hides nothing, and is not parsed. */
const MAY_HIDE = /hidden|display|visibility|opacity|font-size|<dialog/i;
const NEVER_READ = /^(?:title|script|style|template|noscript|svg|iframe)$/;
const ZERO = /^(?:0+(?:\.0*)?|\.0+)(?:[a-z]+|%)?$/;

/** Returns the HTML or DOM node for Turndown to convert. The addresses of hidden pictures are added to `pictures`. */
export function removeHiddenElements(
  html: string,
  hidden: HiddenParts,
  pictures?: Set<string>,
): string | object {
  if (!MAY_HIDE.test(html)) return html;
  // Turndown, the HTML-to-Markdown converter, wraps its input in this element. Doing the same here gives the same
  // Markdown as if Turndown had parsed the page itself.
  const document = createDocument(`<x-turndown id="turndown-root">${html}</x-turndown>`);
  const root = document.getElementById('turndown-root') as DomNode;
  const sheets = Array.from(root.querySelectorAll('style')).filter(
    (sheet) => sheet.getAttribute('media') !== 'print',
  );
  const resolveStyles = createStyleResolver(sheets.map(({ textContent }) => textContent));

  /** Removes the hidden content inside an element. Returns true if any text, link or picture was removed. */
  function prune(element: DomNode, look: Look): boolean {
    let hasLost = false;
    for (let node = element.firstChild, next = node; node; node = next) {
      next = node.nextSibling;
      if (!node.localName) {
        if (!isUnseen(look) || !isWords(node)) continue;
        node.remove();
        hasLost = true;
      } else if (!NEVER_READ.test(node.localName)) {
        const own = lookAt(node, resolveStyles(node), look);
        const isLostPicture = node.localName === 'img' && Boolean(own.isGone || own.isInvisible);
        if (isLostPicture) pictures?.add(node.getAttribute('src') ?? '');
        const lost = prune(node, own) || isLostPicture || Boolean(own.isGone && node.getAttribute('href'));
        const isEmptied = lost && !/\S/.test(node.textContent) && !node.querySelectorAll('img')[0];
        // An invisible table cell is kept, so that the columns stay aligned.
        if (own.isGone || (isEmptied && !/^t[dh]$/.test(node.localName))) node.remove();
        if (lost && isUnseen(own) && !isUnseen(look)) hidden.add('element');
        hasLost ||= lost;
      }
    }
    return hasLost;
  }
  // If the hidden elements were all empty, the original HTML is returned. Removing them would only change the spacing.
  if (!prune(root, {})) return html;
  // Turndown would clone the whole tree, which doubles the memory, so cloning is disabled.
  return Object.defineProperty(root, 'cloneNode', { value: () => root });
}

function lookAt(element: DomNode, styles: Map<string, string>, outer: Look): Look {
  const isZero = (property: string): boolean => ZERO.test(styles.get(property) ?? '');
  const isShut =
    element.hasAttribute('hidden') || (element.localName === 'dialog' && !element.hasAttribute('open'));
  const isClipped =
    styles.get('overflow') === 'hidden' && ['height', 'max-height', 'width', 'max-width'].some(isZero);
  const visibility = styles.get('visibility') ?? '';
  return {
    isGone:
      outer.isGone ||
      (styles.get('display') ?? (isShut && 'none')) === 'none' ||
      isClipped ||
      isZero('opacity'),
    isInvisible: /^(?:hidden|collapse)$/.test(visibility) || (visibility !== 'visible' && outer.isInvisible),
    // A font size of 0 is not inherited by an element that might set its own size. HTML mail often sets the size to 0
    // around its columns, and restores it inside them.
    hasNoSize:
      isZero('font-size') ||
      (outer.hasNoSize && !styles.has('font-size') && !styles.has('font') && !element.hasAttribute('class')),
  };
}

const isUnseen = ({ isGone, isInvisible, hasNoSize }: Look): boolean =>
  Boolean(isGone || isInvisible || hasNoSize);

const isWords = (node: DomNode): boolean => node.nodeName === '#text' && /\S/.test(node.textContent);
