import { expect, test } from 'vitest';
import { titles } from './read-text.ts';

const between = (heading, text = 'It broke.') =>
  titles(
    `# Audit\n\n## 1. Lid cracks\nOn cooling.\n\n## 2. ${heading}\n${text}\n\n## 3. Glaze runs\nAt cone 6.`,
    'a.md',
  );

test.each([
  ['Door sticks ✅ FIXED'],
  ['~~Door sticks~~'],
  ['[DONE] Door sticks'],
  ['Door sticks (resolved in 2.1)'],
  ['Door sticks - Fixed'],
  ['门卡住了（已修复）'],
  ['Door sticks', 'Fixed in 2.1.'],
  ['Door sticks', '**Status:** Resolved'],
  ['Door sticks', '- Severity: low\n- Status: ✅ fixed in 4f2a9c1'],
  ['Door sticks', '| Status | Closed |\n|--|--|\n| Status | Closed |'],
  ['Door sticks', 'It broke.\n\n> **Fixed:** with a new hinge.'],
])('%s %s is finished', async (...finding) => {
  expect(await between(...finding)).toEqual(['Lid cracks', 'Glaze runs']);
});

test.each([
  ['Fixed width is too narrow'],
  ['Closed doors are not detected'],
  ['Door sticks (partially fixed)'],
  ['Door sticks - NOT FIXED'],
  ['Door sticks', 'Closed at night, it will not open.'],
  ['Door sticks', 'Complete and utter silence follows.'],
  ['Door sticks', '**Status:** Open'],
  ['Door sticks', '**Status:** Not fixed'],
  ['Door sticks', '**Fixed code:**\n```\nopen()\n```'],
  ['Door sticks', 'Steps:\n- [x] Heat it\n- [ ] Open it'],
])('%s %s is open', async (...finding) => {
  expect(await between(...finding)).toHaveLength(3);
});

test('a row is finished by its status', async () => {
  const table =
    '| Issue | Status |\n|--|--|\n| Lid cracks | Open |\n| Door sticks | ✅ Done |\n| ~~Glaze runs~~ | |';
  expect(await titles(table, 'a.md')).toEqual(['Lid cracks']);
});
