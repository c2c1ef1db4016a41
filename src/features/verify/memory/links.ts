import { unescape } from 'node:querystring';
import MarkdownIt from 'markdown-it';
import type StateInline from 'markdown-it/lib/rules_inline/state_inline.mjs';
import type Token from 'markdown-it/lib/token.mjs';

const WIKILINK = /\[\[([^[\]\n]{1,1000})\]\](?!\()/y;
const EXTERNAL = /^([a-z][a-z0-9+.-]*:|\/\/)/i;

export interface NoteLink {
  /** A `name` is a note's name, id or alias, as in a wikilink. A `path` starts at the note's own folder. */
  readonly kind: 'name' | 'path';
  readonly target: string;
  readonly line: number;
}

const markdown = new MarkdownIt({ html: true });
markdown.normalizeLink = (url) => url;
markdown.inline.ruler.before('link', 'wikilink', readWikilink);

/** The links to other files. Those in code, in HTML comments and to the web are left out. */
export function linksIn(body: string, firstLine: number): NoteLink[] {
  if (!body.includes('[')) return [];
  const links: NoteLink[] = [];
  let line = firstLine;
  for (const block of markdown.parse(body, {})) {
    if (block.map) line = firstLine + block.map[0];
    for (const token of block.children ?? []) {
      const link = linkOf(token);
      if (link?.target) links.push({ ...link, line });
      if (token.type === 'softbreak' || token.type === 'hardbreak') line++;
    }
  }
  return links;
}

/** `Note` from `[[Note#Heading|shown text]]`, with or without the brackets. */
export function nameIn(reference: string): string {
  return reference
    .replace(/^\[\[|\]\]$/g, '')
    .replace(/(\\?\||#).*$/s, '')
    .trim();
}

function readWikilink(state: StateInline, silent: boolean): boolean {
  WIKILINK.lastIndex = state.pos;
  const match = WIKILINK.exec(state.src);
  if (!match || WIKILINK.lastIndex > state.posMax) return false;
  if (!silent) state.push('wikilink', '', 0).content = match[0];
  state.pos += match[0].length;
  return true;
}

function linkOf(token: Token): Omit<NoteLink, 'line'> | null {
  if (token.type === 'wikilink') return { kind: 'name', target: nameIn(token.content) };
  const url = token.attrGet('href') ?? token.attrGet('src');
  if (url === null || EXTERNAL.test(url)) return null;
  return { kind: 'path', target: unescape(url.replace(/[#?].*$/s, '')) };
}
