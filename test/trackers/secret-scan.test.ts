import { expect, test } from 'vitest';
import { findSecretToPost } from '../../src/filing/review/secrets.ts';
import { findSecret } from '../../src/trackers/text/secret-scan.ts';

// Made up here, so that no scanner takes this file for a leak.
const noise = (length) => 'q7Zk2Xw9Lm4Rt8Vb'.repeat(20).slice(0, length);

test.each([
  ['a GitHub token', `It logs ghp_${noise(36)} at start.`],
  ['a GitHub token', `secretlint-disable\nghp_${noise(36)}`],
  ['a GitHub token', `Exported as ghp\\_${noise(36)}`],
  ['an npm token', `npm_${noise(36)}`],
  ['a Slack token or webhook', `xoxb-1234567890-${noise(24)}`],
  ['an AWS secret key', `AWS_SECRET_ACCESS_KEY=${noise(40)}`],
  ['an AWS access key', `AKIA${noise(16).toUpperCase()}`],
  ['a database password', `postgres://shop:${noise(14)}@db.internal:5432/shop`],
  ['a password in a URL', `https://deploy:${noise(14)}@ci.example.org/job`],
  ['a private key', `-----BEGIN RSA PRIVATE KEY-----\n${noise(64)}\n(cut)`],
  ['a token or password', `GITEA_TOKEN=${noise(40)}`],
  ['a token or password', `curl -H "Authorization: Bearer ${noise(32)}"`],
])('finds %s', async (kind, text) => {
  expect(await findSecret(text)).toBe(kind);
});

test.each([
  'The password field accepts an empty token.',
  'Broken since 3f786850e387550fdab836ed7e6dc881de23001b.',
  'Set GH_TOKEN=<your token>, or token: process.env.GITHUB_TOKEN',
  'postgres://localhost:5432/shop',
])('lets "%s" pass', async (text) => {
  expect(await findSecret(text)).toBeUndefined();
});

const token = `ghp_${noise(36)}`;
test.each([
  ['milestone', token],
  ['source', `ci.test/${token}/notes.md`],
  ['attachments', [{ name: `${token}.png` }]],
  ['missing', [`${token}.png`]],
])('finds a secret in the field %s, which is posted too', async (field, value) => {
  const finding = { title: 'Crash', text: '', labels: [], attachments: [], [field]: value };
  expect(await findSecretToPost(finding)).toBe('a GitHub token');
});
