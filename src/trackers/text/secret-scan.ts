/**
 * Guesses whether a text contains a secret. secretlint finds the tokens of known vendors, and oncely's own patterns
 * find the rest.
 */
import { findPastedSecret } from './pasted-secrets.ts';
import { type Report, runSecretlint } from './secret-rules.ts';
import { isPlaceholder } from './secret-values.ts';

/** Describes what each secretlint rule finds. A rule that is not listed is described as "a token of NAME". */
const KINDS: Record<string, string> = {
  '1password': 'a 1Password token',
  anthropic: 'an Anthropic API key',
  aws: 'an AWS secret key',
  basicauth: 'a password in a URL',
  'database-connection-string': 'a database password',
  github: 'a GitHub token',
  gitlab: 'a GitLab token',
  linear: 'a Linear API key',
  npm: 'an npm token',
  openai: 'an OpenAI API key',
  privatekey: 'a private key',
  sendgrid: 'a SendGrid API key',
  shopify: 'a Shopify token',
  slack: 'a Slack token or webhook',
  stripe: 'a Stripe key',
};

/** Secrets that appear in pasted logs, and that secretlint has no rule for. */
const MORE_KINDS: [string, RegExp][] = [
  ['a private key', /-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----(?:\s|\\n){0,20}[\w+/]{40}/],
  ['an AWS access key', /\b(?:AKIA|ASIA)(?![A-Z0-9]{9}EXAMPLE)[A-Z0-9]{16}\b/],
  ['a Google API key', /\bAIza[\w-]{35}(?![\w-])/],
  ['a JSON Web Token', /(?<![\w-])eyJ[\w-]{10,2000}\.eyJ[\w-]{10,8000}\.[\w-]{20}/],
];

/** A long text is scanned in overlapping pieces, so that no rule can take more than linear time. */
const PIECE = 65_536;
const OVERLAP = 12_288;

/**
 * Returns the kind of secret that `text` seems to contain, such as "a GitHub token". It never returns the secret
 * itself.
 */
export const findSecret = (text: string): string | undefined => scan(text, true);

/** Like `findSecret`, but it finds only private keys and the tokens of known vendors, and no mere password. */
export const findVendorSecret = (text: string): string | undefined => scan(text, false);

const PASSWORD_RULES = ['basicauth', 'database-connection-string'];

function scan(text: string, withPasswords: boolean): string | undefined {
  const counts = (report: Report): boolean =>
    !isSample(report) && (withPasswords || !PASSWORD_RULES.includes(report.rule));
  for (let start = 0; start < text.length; start += PIECE) {
    // Generated Markdown may escape a token as `ghp\_…`, which a tracker shows without the backslash.
    const shown = text.slice(start, start + PIECE + OVERLAP).replace(/\\(?=[_.+=-])/g, '');
    const rule = runSecretlint(shown).find(counts)?.rule;
    const kind = rule
      ? (KINDS[rule] ?? `a token of ${rule}`)
      : (MORE_KINDS.find(([, pattern]) => pattern.test(shown))?.[0] ??
        (withPasswords ? findPastedSecret(shown) : undefined));
    if (kind) return kind;
  }
  return undefined;
}

/** Returns true if secretlint has reported only a placeholder or a masked token. */
function isSample({ rule, text }: Report): boolean {
  const [, password, token] = /^[\w:+]+:\/\/[^:]*:([^@]*)@|^_authToken=["']?([^\s"'`]*)/.exec(text) ?? [];
  const value = password ?? token;
  return value === undefined ? rule !== 'privatekey' && /x{8}/i.test(text) : isPlaceholder(value);
}
