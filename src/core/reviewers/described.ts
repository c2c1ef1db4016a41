// A reviewer that the policy describes by its account and patterns.
import * as z from 'zod';
import { messageOf } from '../errors.ts';
import { Text } from '../policy/values.ts';
import { type Finder, loadFinder, MAX_MATCHES } from '../text/regex.ts';
import { formalReviewer } from './formal.ts';
import { ownLines, ownWords } from './markers.ts';
import { clean, commitOf, declined, objects, type Reviewer, unrecognised } from './reviewer.ts';

const Sources = z.strictObject({
  clean: Text.describe('Found in a clean verdict, outside code and quotations.'),
  commit: Text.optional().describe("Its one group captures the full commit id. Default: a formal review's commit."),
  objects: Text.optional().describe('Found in an objection. It outranks the others.'),
  declined: Text.optional().describe('Found in a notice that it is out of quota, skipped the pull request or failed.'),
  ignore: Text.optional().describe('Found in posts that carry no verdict.'),
});
type Key = keyof z.infer<typeof Sources>;

export type Patterns = { readonly clean: Finder } & Partial<Readonly<Record<Key, Finder>>>;

export const Patterns: z.ZodType<Patterns> = Sources.transform(async (sources, context) => {
  const compile = await loadFinder();
  const entries = Object.entries(sources).flatMap(([key, source]) => {
    try {
      const find = compile(source);
      const mistake = mistakeIn(key, find);
      if (mistake === null) return [[key, find] as const];
      context.addIssue({ code: 'custom', path: [key], message: mistake });
    } catch (error) {
      const message = `Not an RE2 pattern (${messageOf(error).replaceAll('\n', ' ')})\nRE2 has no look-around and no back-references.`;
      context.addIssue({ code: 'custom', path: [key], message });
    }
    return [];
  });
  return Object.fromEntries(entries) as Patterns;
});

function mistakeIn(key: string, find: Finder): string | null {
  if (key === 'commit' && find.groups !== 1)
    return 'Needs exactly one group\nPut the commit id in brackets: ([0-9a-f]{40}).';
  return find('').length > 0 ? 'Matches any post, even an empty one\nWrite the words that the reviewer uses.' : null;
}

export function describedReviewer(login: string, patterns: Patterns): Reviewer {
  const isIn = (key: Key, text: string): boolean => (patterns[key]?.(text).length ?? 0) > 0;
  const { ignoresText: _, ...formal } = formalReviewer(login);
  return {
    ...formal,
    verdictsIn: ['comment', 'review'],
    readsComments: true,
    read(post) {
      const { body } = post;
      if (body.trim() === '') return null;
      const commit = patterns.commit ? soleCommit(body, patterns.commit) : commitOf(post);
      if (isIn('objects', body)) return objects('objected', commit);
      const words = ownWords(body);
      if (isIn('declined', words)) return declined('declined to review', commit);
      if (isIn('ignore', words)) return null;
      if (!isIn('clean', words)) return unrecognised('posted text that matches none of its patterns', commit);
      return commit === null
        ? unrecognised('gave a verdict that does not name one commit')
        : clean('gave a clean verdict', commit);
    },
  };
}

/** Commit ids are often set in backticks, so inline code counts here. */
function soleCommit(body: string, find: Finder): string | null {
  const named = find(body);
  const [own] = find(ownLines(body).join('\n'));
  return own && named.length < MAX_MATCHES && named.every((commit) => commit === own) ? own : null;
}
