import { paragraphPlaces } from './converted.ts';
import { decode } from './decode.ts';
import { HiddenParts } from './hidden.ts';
import { htmlToMarkdown } from './html-to-markdown.ts';
import { readProse } from './prose/read-prose.ts';
import type { Contents, Leftover, ReadOptions, Source } from './reading.ts';
import { refuseEarly } from './refuse-early.ts';

export async function read(source: Source, options: ReadOptions): Promise<Contents> {
  const html = decode(source, options);
  const countHidden = (): HiddenParts | undefined => (options.includeHidden ? undefined : new HiddenParts());
  await refuseEarly(source, options, html.length, (upTo) =>
    htmlToMarkdown(html.slice(0, upTo), { hidden: countHidden() }),
  );
  const hasHeadline = /<h1[\s>]/i.test(html);
  const leftovers: Leftover[] = [];
  let title: string | undefined;
  // Menus are set aside, because they are lists and would be mistaken for findings.
  const setAside = (tag: string, text: string): void => {
    if (tag !== 'title') leftovers.push({ place: `the page's <${tag}>`, text });
    else if (!hasHeadline) title ||= text || undefined;
  };
  const hidden = countHidden();
  const text = htmlToMarkdown(html, { setAside, hidden });
  if (!text) hidden?.refuseIfAny(source);
  const contents = await readProse(text, source, { ...options, title, placeOf: paragraphPlaces(text) });
  contents.leftovers = [...contents.leftovers, ...leftovers.filter((leftover) => leftover.text)];
  return hidden?.addNote(contents) ?? contents;
}
