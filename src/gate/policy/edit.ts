// Sets values in a YAML or JSON file by splicing its text, so that comments, quotes and layout stay as they are.
import {
  isCollection,
  isMap,
  isNode,
  isScalar,
  isSeq,
  type Node,
  parseDocument,
  stringify,
  type YAMLMap,
  type YAMLSeq,
} from 'yaml';
import type { KeyPath } from '../../core/document/problems.ts';

/** The text with `value` at `path`. The path's last key may be new, or one past the end of a list. */
export function setIn(text: string, path: KeyPath, value: unknown): string {
  const document = parseDocument(text);
  const isJson = /^\uFEFF?\s*\{\s*"/.test(text);
  const inline = (item: unknown): string => (isJson ? JSON.stringify(item) : yamlOf(item, 'flow'));
  const parent: unknown = document.getIn(path.slice(0, -1), true);
  if (!isCollection(parent)) return text;
  const key = path.at(-1);
  const current: unknown = parent.get(key, true);
  if (isNode(current)) return replace(text, current, value, inline);

  const addition = isMap(parent) ? { [String(key)]: value } : [value];
  if (parent.flow) {
    const item = isMap(parent) ? `${inline(key)}: ${inline(value)}` : inline(value);
    return parent.items.length > 0 ? splice(text, endOf(parent), `, ${item}`) : splice(text, startOf(parent) + 1, item);
  }
  const lineEnd = endOf(parent) + text.slice(endOf(parent)).search(/\r?\n|$/);
  const start = startOf(parent);
  const indent = text.slice(text.lastIndexOf('\n', start) + 1, start).replace('\uFEFF', '').length;
  const newline = text.includes('\r\n') ? '\r\n' : '\n';
  const lines = yamlOf(addition, 'block').split('\n');
  // A block of text ends with its line break, where any other value ends before it.
  const at = text[endOf(parent) - 1] === '\n' ? endOf(parent) - newline.length : lineEnd;
  return splice(text, at, lines.map((line) => newline + ' '.repeat(indent) + line).join(''));
}

function replace(text: string, current: Node, value: unknown, inline: (item: unknown) => string): string {
  const [start = 0, end = 0] = current.range ?? [];
  const quote = isScalar(current) && typeof value === 'string' && /^["']/.exec(text.slice(start, end))?.[0];
  const written = quote ? quote + value + quote : inline(value);
  const padded =
    start === end ? `${text[start - 1] === ' ' ? '' : ' '}${written}${text[start] === '#' ? ' ' : ''}` : written;
  return text.slice(0, start) + padded + text.slice(end);
}

function yamlOf(value: unknown, collectionStyle: 'flow' | 'block'): string {
  return stringify(value, { collectionStyle, lineWidth: 0 }).trim();
}

function splice(text: string, at: number, addition: string): string {
  return text.slice(0, at) + addition + text.slice(at);
}

function startOf(node: Node): number {
  return node.range?.[0] ?? 0;
}

/** Where a collection's last value ends, before any comment that follows it. */
function endOf(collection: YAMLMap | YAMLSeq): number {
  const last: unknown = isSeq(collection)
    ? collection.items.at(-1)
    : (collection.items.at(-1)?.value ?? collection.items.at(-1)?.key);
  if (isCollection(last) && !last.flow) return endOf(last);
  return isNode(last) ? (last.range?.[1] ?? 0) : 0;
}
