import { HeadlockError } from '../../../core/errors.ts';
import { NotUtf8 } from '../../../core/text/encoding.ts';
import { languageOf } from './languages.ts';
import { type Allowance, KIND, readSyntax, type Syntax } from './syntax.ts';

export const MAX_FILE_CHARACTERS = 1024 * 1024;
const PARSE_MS = 10_000;

const WORD = String.raw`[\p{L}\p{N}_$]`;
const PIECE = new RegExp(String.raw`"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|${WORD}+|\S`, 'gu');
const IS_WORD = new RegExp(`^${WORD}`, 'u');

export interface Span {
  readonly start: number;
  readonly end: number;
}

export function fileTooLarge(name: string): HeadlockError {
  return new HeadlockError(`${name} is over the limit of 1 MB.`, 'Leave it out of scope.');
}

export function newAllowance(): Allowance {
  return { ms: PARSE_MS };
}

/**
 * Where each text occurs in the live code of a file. Words match whole, spacing and comments between them do not
 * matter, and a match may run through a string but cannot start in one. `name` is what messages call the file.
 */
export async function findLive(
  { path, name = path, source }: { readonly path: string; readonly name?: string; readonly source: string },
  texts: readonly string[],
  time: Allowance,
): Promise<Span[][]> {
  if (source.length > MAX_FILE_CHARACTERS) throw fileTooLarge(name);
  const language = languageOf(path);
  // No language allows a NUL, and one between letters would hide every text from the search below.
  if (language && source.includes('\0')) throw new NotUtf8(name);
  const mayHold = (text: string): boolean =>
    language ? piecesOf(text).every((piece) => source.includes(piece)) : patternOf(text).test(source);
  if (!texts.some(mayHold)) return texts.map(() => []);
  if (!language)
    throw new HeadlockError(
      `${name} holds one of the texts, and Headlock does not know its language.`,
      'Leave it out of scope.',
    );
  const syntax = await readSyntax(name, source, language, time);
  return texts.map((text) => spansOf(text, syntax, name));
}

function spansOf(text: string, { code, kinds }: Syntax, name: string): Span[] {
  const spans: Span[] = [];
  const pattern = patternOf(text);
  for (let match = pattern.exec(code); match; match = pattern.exec(code)) {
    const start = match.index;
    if (kinds[start] === KIND.opaque)
      throw new HeadlockError(`${name} holds one of the texts in a macro, which is not parsed.`, 'Name other code.');
    if (kinds[start] === KIND.code) spans.push({ start, end: pattern.lastIndex });
    // A match that starts in a string must not swallow a live one that overlaps it.
    else pattern.lastIndex = start + (/^./su.exec(match[0])?.[0].length ?? 1);
  }
  return spans;
}

export function piecesOf(text: string): string[] {
  return text.match(PIECE) ?? [];
}

function patternOf(text: string): RegExp {
  const pieces = piecesOf(text).map((piece) =>
    IS_WORD.test(piece) ? `(?<!${WORD})${escaped(piece)}(?!${WORD})` : escaped(piece),
  );
  return new RegExp(pieces.join(String.raw`\s*`), 'gu');
}

function escaped(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');
}
