import { createRequire } from 'node:module';
import { setFlagsFromString } from 'node:v8';
import type * as TreeSitter from '@vscode/tree-sitter-wasm';
import { HeadlockError } from '../../../core/errors.ts';
import { once } from '../../../forges/collecting.ts';
import { remembering } from '../../../forges/remembering.ts';
import type { Language } from './languages.ts';

export const KIND = { code: 0, text: 1, opaque: 2 } as const;

export interface Syntax {
  /** The source with each comment turned into as many spaces. */
  readonly code: string;
  /** The KIND of each character. */
  readonly kinds: Uint8Array;
}

/** What is left of the time that all the files of one comparison may take. */
export interface Allowance {
  ms: number;
}

const load = createRequire(import.meta.url);

const library = once(async () => {
  // V8 would spend seconds on optimising a grammar's lexer, and the process cannot exit until it has.
  setFlagsFromString('--liftoff-only');
  const treeSitter = load('@vscode/tree-sitter-wasm') as typeof TreeSitter;
  await treeSitter.Parser.init();
  return treeSitter;
});

const parserFor = remembering(async (grammar: string) => {
  const treeSitter = await library();
  const file = load.resolve(`@vscode/tree-sitter-wasm/wasm/tree-sitter-${grammar}.wasm`);
  return new treeSitter.Parser().setLanguage(await treeSitter.Language.load(file));
});

/** Throws HeadlockError where it cannot be sure: after one misread quote, code and text change places. */
export async function readSyntax(name: string, source: string, language: Language, time: Allowance): Promise<Syntax> {
  // Compilers end a comment at a lone CR, and some grammars do not.
  if (/\r(?!\n)/.test(source))
    throw new HeadlockError(`${name} has a line that ends in a lone CR.`, 'Save it with LF or CRLF line endings.');
  const parser = await parserFor(language.grammar);
  const deadline = performance.now() + time.ms;
  parser.reset();
  const tree = parser.parse(source, null, { progressCallback: () => performance.now() > deadline });
  try {
    if (!tree)
      throw new HeadlockError(
        `The files in scope take too long to parse together: time ran out at ${name}.`,
        'Narrow the paths.',
      );
    if (tree.rootNode.hasError)
      throw new HeadlockError(
        `${name} does not parse as ${language.name}, near line ${firstErrorLine(tree)}.`,
        'Fix the syntax, or leave the file out of scope.',
      );
    return syntaxOf(tree.rootNode, source, language);
  } finally {
    tree?.delete();
    time.ms = deadline - performance.now();
  }
}

function syntaxOf(root: TreeSitter.Node, source: string, { comments, text, opaque = [] }: Language): Syntax {
  const kinds = new Uint8Array(source.length);
  const pieces: string[] = [];
  let copied = 0;
  for (const node of root.descendantsOfType([...comments, ...text, ...opaque, 'escape_sequence'])) {
    if (!node?.isNamed) continue;
    const { type, startIndex, endIndex } = node;
    if (!comments.includes(type)) markOwnText(node, kinds, opaque.includes(type) ? KIND.opaque : KIND.text);
    else if (startIndex >= copied) {
      pieces.push(source.slice(copied, startIndex), ' '.repeat(endIndex - startIndex));
      copied = endIndex;
    }
  }
  return { code: pieces.join('') + source.slice(copied), kinds };
}

function markOwnText(node: TreeSitter.Node, kinds: Uint8Array, kind: number): void {
  let from = node.startIndex;
  for (const child of node.namedChildren) {
    if (!child) continue;
    kinds.fill(kind, from, child.startIndex);
    from = child.endIndex;
  }
  kinds.fill(kind, from, node.endIndex);
}

function firstErrorLine(tree: TreeSitter.Tree): number {
  const cursor = tree.walk();
  while (cursor.gotoFirstChild()) while (!cursor.currentNode.hasError && cursor.gotoNextSibling());
  const { row } = cursor.startPosition;
  cursor.delete();
  return row + 1;
}
