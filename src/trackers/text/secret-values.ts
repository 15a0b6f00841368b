/** Distinguishes a real password from a placeholder. */

/** Patterns for text that stands in place of a real value. */
const STAND_INS = [
  // A variable or a template.
  /^[$%@#]\D*$|^\$[A-Z_\d]+$|\$[{(]|\{\{|\{\w*\}|<[\w -]{2,40}>/,
  // The start of an expression, an option or a path.
  /^[<{[(?:=&|-]|^[.~]{0,2}\/[\w.-]{0,20}(?:\/|$)/,
  // A masked or truncated value.
  /[…•]|\.\.\.|\*\*\*|^x{3}|[^a-z\d]x{3}|x{5}|^(.)\1*$/i,
];
/** Matches words that tell the reader to fill in a value, as in "your-token-here". */
const INSTRUCTION =
  /your|change[\W_]?(?:me|this|it|in)|replace|example|placeholder|redact|dummy|sample|fake|insert|[_-]here$/i;
/** Matches the name of a value, such as `DB_PASSWORD` or `accessToken`. */
const NAME =
  /^[A-Z][A-Z\d_]*_[A-Z]+$|^[a-zA-Z][a-zA-Z\d]*(?:Pass(?:word)?|Secret|Token|Key|Hash)$|^(?:[a-z_-]*[_-]|my|new|old)?(?:pass(?:word|wd)?|pwd|secret|token|(?:api)?key|hash)s?$/;
const WORDS = new Set(
  `true false yes no on off none null nil undefined empty blank unset missing hidden masked required optional
  string str text number int integer bool boolean bytes any unknown object varchar char value val input test foo bar
  invalid incorrect wrong expired valid same hashed encrypted plaintext todo tbd n/a user username name bearer basic
  include omit same-origin read write inherit await new`.split(/\s+/),
);
/** Matches technical terms that contain a digit and appear in sentences about passwords, such as "sha256". */
const TERM =
  /^(?:(?:sha|md|aes|rsa|hs|rs|es|utf|base|argon|pbkdf|oauth|u?int)-?\d|v[\d.]+$|\d+-?(?:char|bit|byte|digit))/i;
/** Matches code: a call, an index or a property access. */
const CODE = /^[a-z_$][\w$]*(?:\??\.[a-z_$][\w$]*|::\w+|->\w+)*(?:[([]|(?<=\.[a-z_$]{1,40}\d?)!?$)/i;

export function isPlaceholder(value: string): boolean {
  return (
    value.length < 2 ||
    WORDS.has(value.toLowerCase()) ||
    STAND_INS.some((form) => form.test(value)) ||
    INSTRUCTION.test(value) ||
    NAME.test(value) ||
    (!/[a-z][A-Z]/.test(value) && NAME.test(value.toLowerCase()))
  );
}

/** Returns true if an unquoted value looks like code or a technical term. */
export const isCodeOrTerm = (value: string): boolean => CODE.test(value) || TERM.test(value);

/** Returns true if the value mixes letters with digits or symbols. */
export const isMixed = (value: string): boolean => /[a-z]/i.test(value) && /[\d@#$%^+]|!./.test(value);
