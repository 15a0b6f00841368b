/**
 * Matches the password in a URL. The match stops at an unescaped double quote, so that in a line of JSON it never
 * extends into the next string.
 */
const URL_PASSWORD = /(:\/\/[^\s/:@"]*:)(?:[^\s/@"]|(?<=\\)")+@/g;

export function maskUrlPasswords(text: string, mask: string): string {
  return text.replace(URL_PASSWORD, (_, before: string) => `${before}${mask}@`);
}

export function hasUrlPassword(text: string): boolean {
  return text.replaceAll('"', "'").search(URL_PASSWORD) >= 0;
}
