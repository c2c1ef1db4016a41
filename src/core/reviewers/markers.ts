// A reviewer's body quotes the author's code and commit titles, and those can imitate any marker.
import type * as z from 'zod';

const FENCE = /^[ \t]{0,12}(?:(?:[-*+]|\d{1,3}[.)]) {1,4})?(`{3,}|~{3,})(.*)/;
const QUOTED_LINE = /^(?: {4}|\t| {0,3}>)/;
const HTML_QUOTE = /<(\/?)(?:pre|code|blockquote)\b/g;

/** The lines of a body, with every other character that a pattern would take for a line's end made a space. */
export function linesOf(body: string): string[] {
  return body.split(/\r?\n/).map((line) => line.replace(/[\r\u2028\u2029]/g, ' '));
}

/** The lines outside code blocks and quotations. A code block that is never closed hides the rest. */
export function ownLines(body: string): string[] {
  let fence: string | null = null;
  let htmlDepth = 0;
  const kept: string[] = [];
  for (const line of linesOf(body)) {
    const [, marks = '', rest = ''] = FENCE.exec(line) ?? [];
    if (fence !== null) {
      if (marks.startsWith(fence) && rest.trim() === '' && line.trimStart().startsWith(marks)) fence = null;
    } else if (marks && !(marks.startsWith('`') && rest.includes('`'))) fence = marks;
    else if (!QUOTED_LINE.test(line)) {
      if (htmlDepth === 0) kept.push(line);
      for (const [, closing] of withoutInlineCode(line).matchAll(HTML_QUOTE))
        htmlDepth = Math.max(0, htmlDepth + (closing ? -1 : 1));
    }
  }
  return kept;
}

/** The body without any code or quotation. */
export function ownWords(body: string): string {
  return ownLines(body)
    .map((line) => withoutInlineCode(line).replace(/<(?:pre|code|blockquote)\b.*/, '…'))
    .join('\n');
}

/** From the first backtick to the last, as the quoted text may hold backticks of its own. */
function withoutInlineCode(line: string): string {
  const start = line.indexOf('`');
  return start < 0 ? line : `${line.slice(0, start)}…${line.slice(line.lastIndexOf('`') + 1)}`;
}

/** The HTML comments that open a body, and the rest. The author's text cannot appear before or among them. */
export function splitOpening(body: string): { opening: string[]; rest: string } {
  const opening: string[] = [];
  let rest = body.trimStart();
  while (rest.startsWith('<!--')) {
    const end = rest.indexOf('-->');
    if (end < 0) break;
    opening.push(rest.slice(0, end + 3));
    rest = rest.slice(end + 3).trimStart();
  }
  return { opening, rest };
}

export function opensWith(body: string, marker: string): boolean {
  return splitOpening(body).opening.includes(marker);
}

/** The distinct texts that the global pattern's first group captures. */
export function captures(body: string, pattern: RegExp): string[] {
  return [...new Set([...body.matchAll(pattern)].map(([, captured = '']) => captured))];
}

/** The largest number that the global pattern's first group captures, or 0. An imitation can only raise it. */
export function highestCount(body: string, pattern: RegExp): number {
  return Math.max(0, ...captures(body, pattern).map(Number));
}

/** The body after the alerts or other quotations that open it. */
export function withoutOpeningQuote(body: string): string {
  const lines = linesOf(body);
  const first = lines.findIndex((line) => line.trim() !== '' && !line.startsWith('>'));
  return first < 0 ? '' : lines.slice(first).join('\n');
}

/** Cuts from the first start to the last end, so that a marker imitated inside the section frees none of it. */
export function withoutSection(body: string, startMarker: string, endMarker: string): string {
  const start = body.indexOf(startMarker);
  const end = body.lastIndexOf(endMarker);
  return start < 0 ? body : body.slice(0, start) + (end > start ? body.slice(end) : '');
}

/** What the marker holds, if the reviewer wrote it and no other value of it appears anywhere in the body. */
export function soleMarker(body: string, pattern: RegExp): string | undefined {
  const [only, other] = captures(body, pattern);
  return other === undefined && only !== undefined && captures(ownWords(body), pattern).includes(only)
    ? only
    : undefined;
}

/** The value of a marker's JSON, or undefined if it is not JSON of that shape. */
export function markerJson<T>(json: string | undefined, schema: z.ZodType<T>): T | undefined {
  try {
    return schema.safeParse(JSON.parse(json ?? ''), { jitless: true }).data;
  } catch {
    return undefined;
  }
}

/** A clean verdict covers the head only if every mention of its commit does. */
export function leastCurrent(commits: readonly (string | null | undefined)[], head: string): string | null {
  const named = commits.filter((commit) => typeof commit === 'string');
  return named.find((commit) => commit !== head) ?? named[0] ?? null;
}
