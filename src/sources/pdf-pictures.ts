import { encode } from 'fast-png';
import { extractImages, type getDocumentProxy, getResolvedPDFJS } from 'unpdf';
import { append } from '../contracts/collections.ts';
import { embeddedPicture } from './pictures.ts';
import type { EmbeddedFile } from './reading.ts';

// Adds a method that Node.js 20 lacks. Without it, PDF.js silently drops everything after a page's first font.
if (!('transferToFixedLength' in ArrayBuffer.prototype)) {
  Object.defineProperty(ArrayBuffer.prototype, 'transferToFixedLength', {
    configurable: true,
    writable: true,
    value(this: ArrayBuffer, length = this.byteLength): ArrayBuffer {
      const copy = new Uint8Array(length);
      copy.set(new Uint8Array(this, 0, Math.min(length, this.byteLength)));
      return copy.buffer;
    },
  });
}

type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>;

/** Returns a page's pictures as PNG files, each with the y coordinate of its centre. */
export async function picturesOnPage(pdf: Pdf, page: number): Promise<{ file: EmbeddedFile; y: number }[]> {
  const images = await extractImages(pdf, page);
  if (images.length === 0) return [];
  const heights = await heightsOn(pdf, page);
  return images.map(({ data, width, height, channels, key }) => ({
    file: embeddedPicture(encode({ data, width, height, channels }), 'image/png'),
    y: heights.get(key)?.shift() ?? 0,
  }));
}

/**
 * Finds the y coordinate of each picture. PDF draws every picture as a 1×1 square at the origin, and moves it into
 * place with a transform. So the position is read from that transform.
 */
async function heightsOn(pdf: Pdf, page: number): Promise<Map<string, number[]>> {
  const { OPS, Util } = await getResolvedPDFJS();
  const { fnArray, argsArray } = await (await pdf.getPage(page)).getOperatorList();
  const heights = new Map<string, number[]>();
  const saved: number[][] = [];
  let matrix = [1, 0, 0, 1, 0, 0];
  fnArray.forEach((operator, at) => {
    const args = argsArray[at];
    if (operator === OPS.save || operator === OPS.paintFormXObjectBegin) saved.push(matrix);
    if (operator === OPS.restore || operator === OPS.paintFormXObjectEnd) matrix = saved.pop() ?? matrix;
    if (operator === OPS.transform) matrix = Util.transform(matrix, args);
    if (operator === OPS.paintFormXObjectBegin && args[0]) matrix = Util.transform(matrix, args[0]);
    if (operator !== OPS.paintImageXObject) return;
    const [, b = 0, , d = 0, , f = 0] = matrix;
    append(heights, args[0], f + (b + d) / 2);
  });
  return heights;
}
