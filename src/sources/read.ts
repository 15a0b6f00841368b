import { badInput, messageOf, OncelyError } from '../contracts/errors.ts';
import { LIMITS, tooLarge, tooManyFindings } from '../contracts/limits.ts';
import { emptySource } from './decode.ts';
import { detectFormat, FORMATS } from './formats.ts';
import { type Contents, nameOf, type Reading, type ReadOptions, type Source } from './reading.ts';
import { refuseLongFinding, refuseLongTextOfPage } from './too-long.ts';

/** Reads a document's findings. If it cannot, it throws an `OncelyError` that names the source. */
export async function readSource(source: Source, options: ReadOptions = {}): Promise<Reading> {
  const name = nameOf(source);
  if (source.bytes.length > LIMITS.sourceBytes) throw tooLarge(name, LIMITS.sourceBytes, 'File it in parts.');
  if (options.level !== undefined && ![1, 2, 3, 4, 5, 6].includes(options.level)) {
    throw badInput(`A heading level is a number from 1 to 6, not ${options.level}.`);
  }

  if (source.bytes.length === 0) throw emptySource(source);

  const format = await detectFormat(source, options);
  if (format === 'html') refuseLongTextOfPage(source);
  const { read } = await FORMATS[format].load();
  let contents: Contents;
  try {
    contents = await read(source, options);
  } catch (error) {
    if (error instanceof OncelyError) throw error;
    const message = `${name} cannot be read as ${format}: ${messageOf(error)}. Save it again, or name its format with --format.`;
    throw new OncelyError('bad_source', message, { cause: error });
  }
  if (!contents.remembered && Object.keys(options.corrections ?? {}).length > 0) {
    throw badInput(
      `${name} is read as ${format}, which has no split to correct. Skip or merge its findings in the review.`,
    );
  }
  if (contents.findings.length > LIMITS.findings) throw tooManyFindings(name);
  for (const finding of contents.findings) refuseLongFinding(finding, source);
  return { format, ...contents };
}
