import { type Alias, type Document, isAlias, isCollection, isPair, isScalar } from 'yaml';

/** The parser looks through all aliases to resolve each one. */
const MAX_ALIASES = 10_000;

interface AliasFault {
  readonly offset: number;
  readonly message: string;
  readonly suggestion: string;
}

/** Bounds what aliases add up to, not how often one anchor is used: a catalog may use one for every requirement. */
export function aliasFault(document: Document, maxCharacters: number): AliasFault | null {
  /** Null while the anchored value is still open. */
  const anchored = new Map<string, { size: number | null }>();
  let fault: AliasFault | null = null;
  let aliases = 0;
  let added = 0;

  function expand({ source, range }: Alias): number {
    const refuse = (message: string, suggestion: string): number => {
      fault ??= { offset: range?.[0] ?? 0, message, suggestion };
      return 0;
    };
    const size = anchored.get(source)?.size;
    if (size === undefined)
      return refuse(`No anchor &${source} comes before this alias.`, 'Put a value that starts with * in quotes.');
    if (size === null) return refuse(`The alias *${source} is inside its own anchor.`, 'Write the value out.');
    if (++aliases > MAX_ALIASES) return refuse(`The file has over ${MAX_ALIASES} aliases.`, 'Write some of them out.');
    added += size;
    if (added <= maxCharacters) return size;
    return refuse(`Written out, the aliases are over the limit of ${maxCharacters / 1024} KB.`, 'Repeat less.');
  }

  function sizeOf(node: unknown): number {
    if (isAlias(node)) return expand(node);
    if (isPair(node)) return sizeOf(node.key) + sizeOf(node.value);
    if (!isScalar(node) && !isCollection(node)) return 0;
    const measured = { size: null as number | null };
    if (node.anchor) anchored.set(node.anchor, measured);
    const items: readonly unknown[] = isScalar(node) ? [] : node.items;
    measured.size = items.reduce<number>(
      (sum, item) => sum + sizeOf(item),
      isScalar(node) ? String(node.value).length + 1 : 1,
    );
    return measured.size;
  }

  sizeOf(document.contents);
  return fault;
}
