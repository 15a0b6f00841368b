/**
 * Searches a text for the exact values of the tokens and keys that oncely holds. These are never published, even if a
 * person approves the text.
 */
import { notAllowed, type OncelyError } from '../../contracts/errors.ts';

/** How such a secret is described to the user. Other kinds have descriptions such as "a GitHub token". */
export const HELD_SECRET = 'a token that oncely holds';

/** Shorter values are ignored. They are placeholders such as "none", which ordinary text may contain too. */
const SHORTEST = 12;
/**
 * Matches an invisible character that may stand between two characters of a secret. oncely inserts a zero-width space
 * to disable a mention, and UTF-16 has a zero byte after each ASCII character.
 */
const UNSEEN = '[\\0\\u200b]?';

export class HeldSecrets {
  readonly #patterns = new Map<string, RegExp>();

  add(...values: string[]): void {
    for (const value of values) {
      const secret = value.trim().replace(/^whsec_/, '');
      if (secret.length < SHORTEST || this.#patterns.has(secret)) continue;
      this.#patterns.set(
        secret,
        new RegExp([secret, ...encodeInBase64(secret)].map(buildPattern).join('|'), 'i'),
      );
    }
  }

  areIn(text: string): boolean {
    return [...this.#patterns.values()].some((pattern) => pattern.test(text));
  }
}

export function heldSecretError(): OncelyError {
  return notAllowed(
    `The text contains ${HELD_SECRET}, which is never published. Remove the token and send the text again. If the token is on the tracker already, revoke it and remove it there.`,
  );
}

/**
 * Builds a pattern for a value in which each special character may be URL-encoded, or escaped by Markdown and again by
 * JSON.
 */
function buildPattern(value: string): string {
  const spell = (character: string): string => {
    if (/[a-z\d]/i.test(character)) return character;
    const code = character.charCodeAt(0).toString(16);
    return `(?:\\\\{0,3}\\u${code.padStart(4, '0')}|%(?:25)?${code})`;
  };
  return value.split('').map(spell).join(UNSEEN);
}

/** Returns the three ways in which Base64 can encode a value, depending on the length of what precedes it. */
function encodeInBase64(value: string): string[] {
  const bytes = Buffer.from(value);
  return [0, 1, 2].map((skipped) =>
    bytes.toString('base64', skipped, bytes.length - ((bytes.length - skipped) % 3)),
  );
}
