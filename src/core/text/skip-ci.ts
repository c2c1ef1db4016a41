// The words in a commit message with which CI services skip a commit.

/** `[skip ci]`, `[ci-skip]`, `[no ci]`, `[skip actions]`, `[azp skip]` and their like. */
const BRACKETED = /\[(\s*(?:(?:skip|no)[\s_-]*ci|ci[\s_-]*skip|skip[\s_-]+[\w -]{1,30}|[\w -]{1,30}[\s_-]skip)\s*)\]/gi;
const AZURE = /\*{3,}(NO_CI)\*{3,}/gi;
const TRAILER = /\b(skip)-(checks\s*:\s*true)/gi;

/** The same words, in a form that no CI obeys. */
export function withoutSkipCi(text: string): string {
  return text.replace(BRACKETED, '($1)').replace(AZURE, '$1').replace(TRAILER, '$1 $2');
}

export function skipsCi(text: string): boolean {
  return withoutSkipCi(text) !== text;
}
