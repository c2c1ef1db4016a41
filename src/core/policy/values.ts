// The values that several parts of a policy share.
import * as z from 'zod';
import { expandBraces } from '../text/glob.ts';

export const Text = z.string().trim().min(1, 'Cannot be empty\nWrite a value.').max(1000);

/** An item of a list that cannot exclude, in which a leading `!` would silently match nothing. */
export const Name = Text.refine(
  (name) => !name.startsWith('!'),
  'A leading ! excludes nothing here\nList only what is meant.',
);

const MISPLACED_NEGATION = 'A ! excludes only at the very start, with a name right after it';

/** A label, or with a leading `!` its absence. */
export const LabelPattern = Text.refine(
  (label) => !/^!([!\s]|$)/.test(label),
  `${MISPLACED_NEGATION}\nWrite, for example, "!trivial".`,
);

export const Id = z.string().regex(/^\w[\w./ -]{0,99}$/, 'Not a usable id\nUse letters, digits, "-", "_" and ".".');

/** A list, or a single item without brackets. */
export function oneOrMany<Item>(item: z.ZodType<Item>, least = 1): z.ZodType<Item[]> {
  const list = z.array(item).min(least, 'Cannot be an empty list\nAdd an item, or remove the key.').max(1000);
  return z.union([list, item.transform((only) => [only])]);
}

export const Glob = Text.superRefine((glob, context) => {
  const mistake = globMistake(glob);
  if (mistake) context.addIssue(mistake);
});

/** How many times its own length a glob may take with its braces written out. */
const MAX_GROWTH = 32;

/** Each of these would match less than its writer meant, and so leave a path unguarded. */
function globMistake(glob: string): string | null {
  const alternatives = expandBraces(glob);
  if (alternatives === null || alternatives.join('').length > MAX_GROWTH * glob.length)
    return 'Has too many alternatives in braces\nSplit it into several globs.';
  if (/^[“”„‘’]/.test(glob)) return 'Starts with a curly quote\nUse straight quotes: ".';
  if (/[?*+@!]\(.*\)/.test(glob))
    return 'Extended globs are not supported\nUse {a,b} for a choice, and a leading ! to exclude.';
  if (/^!([!\s]|$)|[/{,]\s*!|^!\.?\/$/.test(glob))
    return `${MISPLACED_NEGATION}\nWrite the exclusion as an item of its own, or \\! for a name that starts with one.`;
  if (/^!?\^|\\\.|\.\*\$$/.test(glob))
    return 'Looks like a regular expression\nWrite a glob, such as "auth/**" or "**/*.sql".';
  if (/\\[\w*]/.test(glob)) return 'A backslash is not a separator\nSeparate folders with /.';
  if (/\*\*[^/,}]|[^/{,!]\*\*/.test(glob))
    return '** must stand alone between slashes\nWrite, for example, "**/*.md" or "docs/**".';
  if (/^[^{]*(\*,|, .*\*)/.test(glob))
    return 'Looks like several globs in one\nWrite them as a list: ["a/**", "b/**"].';
  return null;
}

const LOGIN = String.raw`@?\w[\w.-]{0,254}(\[bot\])?`;

/** In lower case, with no leading `@`. */
export const Login = z
  .string()
  .regex(new RegExp(`^${LOGIN}$`), 'Not a login\nWrite one login per item, such as octocat or "renovate[bot]".')
  .transform((login) => login.toLowerCase().replace(/^@/, ''));

export const LoginOrTeam = z
  .string()
  .regex(
    new RegExp(String.raw`^(${LOGIN}|@[\w.-]+(/[\w.-]+)+)$`),
    'Not a login or a team\nWrite one per item, such as octocat or "@org/team".',
  );

export const RepoName = Text.regex(
  /^\w[\w.-]*(\/(?!\.\.?(\/|$))[\w.-]+)+$/,
  'Not a repository on this forge\nWrite it as owner/name.',
);

/** A path from the repository's root. */
export const RepoPath = Text.refine(
  (path) => path.split('/').every((segment) => !['', '.', '..'].includes(segment)),
  'Not a path from the root of the repository\nWrite it with no leading / and no . or .. in it.',
);

export const Day = z.iso.date({
  error: ({ input }) =>
    `${input === undefined ? 'Missing' : 'Not a date'}\nWrite it as year-month-day, such as 2027-06-30.`,
});
