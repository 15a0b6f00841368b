/** Tells a password from what people and programs write in its place. */

/** These forms stand for a value without being one. */
const STAND_INS = [
  // A variable or a template.
  /^[$%@#]\D*$|^\$[A-Z_\d]+$|\$[{(]|\{\{|\{\w*\}|<[\w -]{2,40}>/,
  // The start of an expression, an option or a path.
  /^[<{[(?:=&|-]|^[.~]{0,2}\/[\w.-]{0,20}(?:\/|$)/,
  // A mask, or a text that is cut short.
  /[…•]|\.\.\.|\*\*\*|^x{3}|[^a-z\d]x{3}|x{5}|^(.)\1*$/i,
];
/** Words that tell the reader to put a value there. */
const INSTRUCTION =
  /your|change[\W_]?(?:me|this|it|in)|replace|example|placeholder|redact|dummy|sample|fake|insert|[_-]here$/i;
/** A name for the value, as in `DB_PASSWORD` or `accessToken`. */
const NAME =
  /^[A-Z][A-Z\d_]*_[A-Z]+$|^[a-zA-Z][a-zA-Z\d]*(?:Pass(?:word)?|Secret|Token|Key|Hash)$|^(?:[a-z_-]*[_-]|my|new|old)?(?:pass(?:word|wd)?|pwd|secret|token|(?:api)?key|hash)s?$/;
const WORDS = new Set(
  `true false yes no on off none null nil undefined empty blank unset missing hidden masked required optional
  string str text number int integer bool boolean bytes any unknown object varchar char value val input test foo bar
  invalid incorrect wrong expired valid same hashed encrypted plaintext todo tbd n/a user username name bearer basic
  include omit same-origin read write inherit await new`.split(/\s+/),
);
/** Terms with a digit that turn up in sentences about passwords. */
const TERM =
  /^(?:(?:sha|md|aes|rsa|hs|rs|es|utf|base|argon|pbkdf|oauth|u?int)-?\d|v[\d.]+$|\d+-?(?:char|bit|byte|digit))/i;
/** A call, an index, or a path through an object. */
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

/** Outside quotes, a value may also be an expression or a word of a sentence. */
export const isCodeOrTerm = (value: string): boolean => CODE.test(value) || TERM.test(value);

/** It mixes letters with digits or with signs that no word has. */
export const isMixed = (value: string): boolean => /[a-z]/i.test(value) && /[\d@#$%^+]|!./.test(value);
