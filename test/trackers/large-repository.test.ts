/** How many requests a repository with many comments takes. bench/large.ts has it at full size. */
import { expect, test } from 'vitest';
import { hostedTracker } from '../support/each-tracker.ts';
import { outcomes } from '../support/filer.ts';
import { startGitHub } from '../support/github-stand-in.ts';
import { fill } from '../support/large-repository.ts';
import { useHost } from '../support/trackers.ts';

const newTracker = hostedTracker(useHost(startGitHub));

test("a new home skips most comments but still finds oncely's own, and a second search takes two requests", async () => {
  const { file, approve, newHome, person, host, path, proxy } = await newTracker();
  const text = 'The coupon is counted twice';
  await person.create('Discount', 'It is wrong.');
  await approve(await file({ text, yes: false }), [{ finding: 1, action: 'comment', issue: 1 }]);
  const repository = host.repositories.get(path);
  fill(repository, host.url, { issues: 20, comments: 8000 });
  // It lies past the pages that are listed, and before the latest.
  repository.comments[0].updated_at = repository.comments[7000].updated_at;

  const home = await newHome();
  proxy.requests.length = 0;
  expect(outcomes(await home.file({ text }))).toEqual(['exists']);
  expect(proxy.requests.length).toBeLessThan(65);

  await person.create('Discounted items vanish', 'From the cart.');
  proxy.requests.length = 0;
  expect((await home.search('discounts')).map(({ number }) => number)).toEqual([1, 22]);
  expect(proxy.requests).toHaveLength(2);
});
