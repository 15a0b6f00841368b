/** A bare quote ends a match, so that in a line of JSON none runs on into the next string. */
const URL_PASSWORD = /(:\/\/[^\s/:@"]*:)(?:[^\s/@"]|(?<=\\)")+@/g;

export function maskUrlPasswords(text: string, mask: string): string {
  return text.replace(URL_PASSWORD, (_, before: string) => `${before}${mask}@`);
}

export function hasUrlPassword(text: string): boolean {
  return text.replaceAll('"', "'").search(URL_PASSWORD) >= 0;
}
