/** Looks for the exact values of the tokens and keys that oncely holds. No decision lets these be published. */
import { OncelyError } from '../../contracts/errors.ts';

/** The kind of secret that a review shows, as the scan for patterns gives "a GitHub token". */
export const HELD_SECRET = 'a token that oncely holds';

/** A shorter value is a stand-in such as "none", which ordinary text may hold too. */
const SHORTEST = 12;
/** Quoting puts a zero-width space into what looks like a mention, and UTF-16 has a zero after each ASCII character. */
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
  return new OncelyError(
    'not_allowed',
    `The text contains ${HELD_SECRET}, which is never published. Remove the token and send the text again. If the token is on the tracker already, revoke it and remove it there.`,
  );
}

/** Each sign may be URL-encoded, or escaped by Markdown and again by JSON. */
function buildPattern(value: string): string {
  const spell = (character: string): string => {
    if (/[a-z\d]/i.test(character)) return character;
    const code = character.charCodeAt(0).toString(16);
    return `(?:\\\\{0,3}\\u${code.padStart(4, '0')}|%(?:25)?${code})`;
  };
  return value.split('').map(spell).join(UNSEEN);
}

/** Base64 spells a value in one of three ways, by the length of what comes before it, such as a user's name. */
function encodeInBase64(value: string): string[] {
  const bytes = Buffer.from(value);
  return [0, 1, 2].map((skipped) =>
    bytes.toString('base64', skipped, bytes.length - ((bytes.length - skipped) % 3)),
  );
}
