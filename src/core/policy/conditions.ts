import * as z from 'zod';
import type { ChangedFile, Evidence, PartName } from '../evidence/evidence.ts';
import { given } from '../evidence/parts.ts';
import { allOf, failed, type Outcome, passed } from '../result.ts';
import type { Demands } from '../rules/rule.ts';
import { globs, guardGlobs, pathGlobs } from '../text/glob.ts';
import { countOf, listOf } from '../text/phrases.ts';
import type { Matcher } from '../text/wildcard.ts';
import { Glob, Login, oneOrMany, Text } from './values.ts';

interface Condition {
  readonly parts: readonly PartName[];
  readonly test: (evidence: Evidence) => Outcome;
  /** For `only-paths`: whether these files meet it, so that their kinds matter. */
  readonly covers?: (files: readonly ChangedFile[]) => boolean;
}

export type Conditions = readonly (Condition & { readonly written: WrittenConditions })[];

export const CONDITION_CODES = {
  'paths-unmatched': 'No changed file matches `paths`.',
  'paths-outside': 'A changed file, on either side of a rename, is outside `only-paths`, or no file changed.',
  'file-kind': 'A symlink, submodule or mode change does not pass as a plain file under `only-paths`.',
  'author-unlisted': 'The author is not among `authors`.',
  'base-unlisted': 'The base branch does not match `base`.',
  'label-missing': 'The change has none of `labels`.',
  'fork-mismatch': 'The change does, or does not, come from a fork.',
  'too-many-lines': 'More lines changed than `max-lines`.',
  'too-many-files': 'More files changed than `max-files`.',
};

const ANOTHER_WAY = 'Meet the rule another way.';

/** The changed paths that match, on both sides of a rename. */
export function pathsMatching(files: readonly ChangedFile[], matches: Matcher): string[] {
  const found: string[] = [];
  for (const { path, previousPath } of files) {
    if (matches(path)) found.push(path);
    if (previousPath !== null && matches(previousPath)) found.push(previousPath);
  }
  return found;
}

function onFiles(test: (files: readonly ChangedFile[]) => Outcome): Condition {
  return { parts: ['files'], test: (evidence) => given(evidence, ['files'], ({ files }) => test(files)) };
}

function somePath(patterns: string[]): Condition {
  const matches = guardGlobs(patterns);
  const unmatched = failed('paths-unmatched', `No changed file matches ${listOf(patterns)}.`, ANOTHER_WAY);
  return onFiles((files) => {
    const found = pathsMatching(files, matches);
    return found.length > 0 ? passed(`It changes ${listOf(found)}.`) : unmatched;
  });
}

function onlyPaths(patterns: string[]): Condition {
  const matches = pathGlobs(patterns);
  const outsideOf = (files: readonly ChangedFile[]): string[] => pathsMatching(files, (path) => !matches(path));
  const scope = listOf(patterns);
  const inScope = onFiles((files) => {
    if (files.length === 0) return failed('paths-outside', 'It changes no file.', 'Push the change.');
    const outside = outsideOf(files);
    return outside.length === 0
      ? passed(`It changes only ${scope}.`)
      : failed(
          'paths-outside',
          `It changes ${listOf(outside)}, outside ${scope}.`,
          'Move those files to another change.',
        );
  });
  return { ...inScope, covers: (files) => outsideOf(files).length === 0 };
}

function authors(logins: string[]): Condition {
  const test = ({ change: { author } }: Evidence): Outcome =>
    logins.includes(author.login.toLowerCase())
      ? passed(`The author is ${author.login}.`)
      : failed('author-unlisted', `The author, ${author.login}, is not among ${listOf(logins)}.`, ANOTHER_WAY);
  return { parts: [], test };
}

function base(patterns: string[]): Condition {
  const matches = globs(patterns);
  const test = ({ change }: Evidence): Outcome =>
    matches(change.base)
      ? passed(`The base is ${change.base}.`)
      : failed('base-unlisted', `The base, ${change.base}, is not among ${listOf(patterns)}.`, ANOTHER_WAY);
  return { parts: [], test };
}

function someLabel(names: string[]): Condition {
  const wanted = new Set(names.map((name) => name.toLowerCase()));
  const test = (evidence: Evidence): Outcome =>
    given(evidence, ['labels'], ({ labels }) => {
      const found = labels.find((label) => wanted.has(label.toLowerCase()));
      return found
        ? passed(`It has the label ${found}.`)
        : failed('label-missing', `It has no label among ${listOf(names)}.`, 'Ask a maintainer for the label.');
    });
  return { parts: ['labels'], test };
}

function fork(wanted: boolean): Condition {
  const test = ({ change }: Evidence): Outcome => {
    const origin = `It comes from ${change.fork ? 'a fork' : 'the repository itself'}.`;
    return change.fork === wanted ? passed(origin) : failed('fork-mismatch', origin, ANOTHER_WAY);
  };
  return { parts: [], test };
}

function atMost(
  code: string,
  noun: string,
  measure: (files: readonly ChangedFile[]) => number,
): (limit: number) => Condition {
  return (limit) =>
    onFiles((files) => {
      const size = measure(files);
      const message = `It changes ${countOf(size, noun)}; the limit is ${limit}.`;
      return size <= limit ? passed(message) : failed(code, message, 'Split the change.');
    });
}

const maxLines = atMost('too-many-lines', 'line', (files) =>
  files.reduce((sum, file) => sum + file.additions + file.deletions, 0),
);
const maxFiles = atMost('too-many-files', 'file', (files) => files.length);
const Globs = oneOrMany(Glob);
const Branch = Glob.refine(
  (glob) => !/^!?refs\/heads\//.test(glob),
  'Names a ref, not a branch\nLeave out refs/heads/.',
);
const Limit = z.int().nonnegative();

const Written = z
  .strictObject({
    paths: Globs.describe('Some changed file matches one of these globs.'),
    'only-paths': Globs.describe('Every changed file matches, and there is at least one.'),
    authors: oneOrMany(Login).describe('The change was opened by one of these accounts.'),
    base: oneOrMany(Branch).describe('The base branch matches one of these globs.'),
    labels: oneOrMany(Text).describe('The change has at least one of these labels.'),
    fork: z.boolean().describe('The change does, or does not, come from a fork.'),
    'max-lines': Limit.describe('At most this many lines were added and deleted.'),
    'max-files': Limit.describe('At most this many files changed.'),
  })
  .partial();
export type WrittenConditions = z.infer<typeof Written>;
type Values = Required<WrittenConditions>;

const COMPILERS: { readonly [Key in keyof Values]: (value: Values[Key]) => Condition } = {
  paths: somePath,
  'only-paths': onlyPaths,
  authors,
  base,
  labels: someLabel,
  fork,
  'max-lines': maxLines,
  'max-files': maxFiles,
};

function compile<Key extends keyof Values>(key: Key, value: Values[Key]): Conditions[number] {
  return { ...COMPILERS[key](value), written: { [key]: value } };
}

export const Conditions: z.ZodType<Conditions> = Written.refine((written) => Object.keys(written).length > 0, {
  error: 'Names no condition\nAdd one, such as paths or authors.',
  when: ({ issues }) => issues.length === 0,
}).transform((written) => Object.entries(written).map(([key, value]) => compile(key as keyof Values, value)));

/** Passed if every condition is true, failed if one is false, else unknown. */
export function testConditions(conditions: Conditions, evidence: Evidence): Outcome {
  return allOf(conditions.map((condition) => condition.test(evidence)));
}

/**
 * For conditions that let a change through. A rule's `when` must not use this: there, a false condition skips the
 * rule, so a symlink would switch the rule off.
 */
export function testPermittingConditions(conditions: Conditions, evidence: Evidence): Outcome {
  const outcome = testConditions(conditions, evidence);
  if (outcome.status !== 'passed' || !conditions.some((condition) => condition.covers)) return outcome;
  return given(evidence, ['specialFiles'], ({ specialFiles }) => {
    if (specialFiles.length === 0) return outcome;
    const named = listOf(specialFiles.map(({ path, kind }) => `${path} (${kind.replace('-', ' ')})`));
    return failed('file-kind', `Not plain files: ${named}.`, 'Move them to a change that a human reviews.');
  });
}

export function conditionDemands(conditions: Conditions): Demands {
  return {
    parts: conditions.flatMap((condition) => condition.parts),
    countsLines: conditions.some(({ written }) => 'max-lines' in written),
  };
}

export function permittingDemands(conditions: Conditions): Demands {
  return { ...conditionDemands(conditions), fileKindsIf: conditions.find((condition) => condition.covers)?.covers };
}
