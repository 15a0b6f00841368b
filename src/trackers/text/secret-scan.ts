/**
 * Runs secretlint's recommended rules. They are called directly, because its `lintSource` keeps profiling
 * fingerprints for every text for as long as the process lives, and obeys `secretlint-disable` in untrusted text.
 */
import type { rules } from '@secretlint/secretlint-rule-preset-recommend';

type Rule = (typeof rules)[number];
type Scan = (text: string) => string | undefined;

const KINDS: Record<string, string> = {
  '1password': 'a 1Password token',
  anthropic: 'an Anthropic API key',
  aws: 'an AWS secret key',
  basicauth: 'a password in a URL',
  'database-connection-string': 'a database password',
  github: 'a GitHub token',
  linear: 'a Linear API key',
  npm: 'an npm token',
  openai: 'an OpenAI API key',
  privatekey: 'a private key',
  sendgrid: 'a SendGrid API key',
  shopify: 'a Shopify token',
  slack: 'a Slack token or webhook',
};

/** What turns up in pasted logs and is not among those rules. A value must mix letters and digits. */
const MORE_KINDS: [string, RegExp][] = [
  ['a private key', /-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----(?:\s|\\n){0,20}[\w+/]{40}/],
  ['an AWS access key', /\b(?:AKIA|ASIA)(?![A-Z0-9]{9}EXAMPLE)[A-Z0-9]{16}\b/],
  ['a GitLab token', /\bglpat-[\w-]{20}/],
  ['a Google API key', /\bAIza[\w-]{35}(?![\w-])/],
  ['a Stripe key', /\b[rs]k_live_[A-Za-z0-9]{20}/],
  ['a JSON Web Token', /(?<![\w-])eyJ[\w-]{10,2000}\.eyJ[\w-]{10,8000}\.[\w-]{20}/],
  [
    'a token or password',
    /(?:(?:token|secret|password|api[_-]?key)["']? ?[:=] ?["']?|bearer |authorization: (?:token|basic) )(?=[\w+/-]{0,40}\d)(?=[\w+/-]{0,40}[a-z])[\w+/-]{24}/i,
  ],
];

let scanner: Promise<Scan> | undefined;

/** The kind of secret that `text` seems to hold, such as "a GitHub token". Never the secret itself. */
export async function findSecret(text: string): Promise<string | undefined> {
  scanner ??= loadScanner();
  // Markdown that a program wrote has `ghp\_…`, which a tracker shows without the backslash.
  const shown = text.replace(/\\(?=[_.+=-])/g, '');
  return (await scanner)(shown) ?? MORE_KINDS.find(([, pattern]) => pattern.test(shown))?.[0];
}

async function loadScanner(): Promise<Scan> {
  const preset = await import('@secretlint/secretlint-rule-preset-recommend');
  let found: string | undefined;
  const handlers = preset.rules.flatMap((rule) => {
    const kind = KINDS[rule.meta.id.replace('@secretlint/secretlint-rule-', '')];
    const context = {
      createTranslator: () => () => ({}),
      report: (): void => {
        found ??= kind;
      },
    };
    return kind ? [rule.create(context as unknown as Parameters<Rule['create']>[0], {})] : [];
  });
  return (content) => {
    found = undefined;
    for (const handler of handlers) handler.file?.({ content, ext: '', contentType: 'text' } as never);
    return found;
  };
}
