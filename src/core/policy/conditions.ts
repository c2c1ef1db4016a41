import * as z from 'zod';
import type { ChangedFile, Evidence, PartName } from '../evidence/evidence.ts';
import { given } from '../evidence/parts.ts';
import { allOf, failed, type Outcome, passed } from '../result.ts';
import type { Demands } from '../rules/rule.ts';
import { foldCase, globs, pathGlobs, type GlobRole, splitNegated } from '../text/glob.ts';
import { listOf } from '../text/phrases.ts';
import type { Matcher } from '../text/wildcard.ts';
import { withinFiles, withinLines } from './size.ts';
import { Glob, LabelPattern, Login, oneOrMany } from './values.ts';

interface Condition {
  readonly parts: readonly PartName[];
  readonly test: (evidence: Evidence, role: GlobRole) => Outcome;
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
  'label-missing': 'The pull request has none of `labels`.',
  'label-excluded': 'The pull request has a label that `labels` excludes with `!`.',
  'fork-mismatch': 'The pull request does, or does not, come from a fork.',
  'too-many-lines': 'More lines changed than `max-lines`.',
  'size-unknown': 'The forge counted no lines in a file, as it does for binary ones, so `max-lines` is not met.',
  'too-many-files': 'More files changed than `max-files`.',
};

/** The changed paths that match, on both sides of a rename. */
export function pathsMatching(files: readonly ChangedFile[], matches: Matcher): string[] {
  const found: string[] = [];
  for (const { path, previousPath } of files) {
    if (matches(path)) found.push(path);
    if (previousPath !== null && matches(previousPath)) found.push(previousPath);
  }
  return found;
}

/** Compiles a list for a role when it is first used in it. */
function byRole<T>(compile: (role: GlobRole) => T): (role: GlobRole) => T {
  const compiled: Partial<Record<GlobRole, T>> = {};
  return (role) => (compiled[role] ??= compile(role));
}

function onFiles(test: (files: readonly ChangedFile[], role: GlobRole) => Outcome): Condition {
  return { parts: ['files'], test: (evidence, role) => given(evidence, ['files'], ({ files }) => test(files, role)) };
}

function somePath(patterns: string[]): Condition {
  const matcher = byRole((role) => pathGlobs(patterns, role));
  const scope = listOf(patterns);
  return onFiles((files, role) => {
    const found = pathsMatching(files, matcher(role));
    return found.length > 0
      ? passed(`The pull request changes ${listOf(found)}.`)
      : failed('paths-unmatched', `No changed file matches ${scope}.`, `Include a change to ${scope}.`);
  });
}

function onlyPaths(patterns: string[]): Condition {
  const matcher = byRole((role) => pathGlobs(patterns, role));
  const outsideOf = (files: readonly ChangedFile[], role: GlobRole): string[] =>
    pathsMatching(files, (path) => !matcher(role)(path));
  const scope = listOf(patterns);
  const inScope = onFiles((files, role) => {
    if (files.length === 0)
      return failed(
        'paths-outside',
        'The pull request changes no file.',
        'Push a commit that changes a file, or close it.',
      );
    const outside = outsideOf(files, role);
    return outside.length === 0
      ? passed(`The pull request changes only ${scope}.`)
      : failed(
          'paths-outside',
          `The pull request changes ${listOf(outside)}, outside ${scope}.`,
          'Move those files to another pull request.',
        );
  });
  return { ...inScope, covers: (files) => outsideOf(files, 'permission').length === 0 };
}

function authors(logins: string[]): Condition {
  const test = ({ change: { author } }: Evidence): Outcome =>
    logins.includes(author.login.toLowerCase())
      ? passed(`The author is ${author.login}.`)
      : failed(
          'author-unlisted',
          `The author, ${author.login}, is not among ${listOf(logins)}.`,
          `Have one of them open the pull request, or ask a maintainer to add ${author.login} to "authors".`,
        );
  return { parts: [], test };
}

function base(patterns: string[]): Condition {
  const matcher = byRole((role) => globs(patterns, role));
  const test = ({ change }: Evidence, role: GlobRole): Outcome =>
    matcher(role)(change.base)
      ? passed(`The base is ${change.base}.`)
      : failed(
          'base-unlisted',
          `The base, ${change.base}, does not match ${listOf(patterns)}.`,
          'Change the base to a branch that does.',
        );
  return { parts: [], test };
}

function someLabel(patterns: string[]): Condition {
  const { included, excluded } = splitNegated(patterns);
  const among = (names: readonly string[], labels: readonly string[], isLoose: boolean): string[] =>
    labels.filter((label) => names.some((name) => (isLoose ? foldCase(name) === foldCase(label) : name === label)));
  const test = (evidence: Evidence, role: GlobRole): Outcome =>
    given(evidence, ['labels'], ({ labels }) => {
      const barred = listOf(among(excluded, labels, role === 'permission'));
      if (barred)
        return failed('label-excluded', `The pull request has the label ${barred}.`, 'Ask a maintainer to remove it.');
      if (included.length === 0) return passed(`The pull request has no label among ${listOf(excluded)}.`);
      const [found] = among(included, labels, role === 'guard');
      if (found) return passed(`The pull request has the label ${found}.`);
      const [misspelled] = among(included, labels, true);
      return failed(
        'label-missing',
        `The pull request has no label among ${listOf(included)}.`,
        misspelled
          ? `Ask a maintainer to spell the label ${misspelled} as the policy does: letter case matters here.`
          : 'Ask a maintainer for the label.',
      );
    });
  return { parts: ['labels'], test };
}

function fork(wanted: boolean): Condition {
  const originOf = (isFork: boolean): string => (isFork ? 'a fork' : 'the repository itself');
  const test = ({ change }: Evidence): Outcome => {
    const origin = `The pull request comes from ${originOf(change.fork)}.`;
    return change.fork === wanted
      ? passed(origin)
      : failed('fork-mismatch', origin, `Have it opened from a branch of ${originOf(wanted)}.`);
  };
  return { parts: [], test };
}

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
    authors: oneOrMany(Login).describe('The pull request was opened by one of these accounts.'),
    base: oneOrMany(Branch).describe('The base branch matches one of these globs.'),
    labels: oneOrMany(LabelPattern).describe(
      'The pull request has one of these labels, and none of those written `"!label"`.',
    ),
    fork: z.boolean().describe('The pull request does, or does not, come from a fork.'),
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
  'max-lines': (limit) => onFiles((files, role) => withinLines(files, limit, role)),
  'max-files': (limit) => onFiles((files) => withinFiles(files, limit)),
};

function compile<Key extends keyof Values>(key: Key, value: Values[Key]): Conditions[number] {
  return { ...COMPILERS[key](value), written: { [key]: value } };
}

export const Conditions: z.ZodType<Conditions> = Written.refine((written) => Object.keys(written).length > 0, {
  error: 'Names no condition\nAdd one, such as paths or authors.',
  when: ({ issues }) => issues.length === 0,
}).transform((written) => Object.entries(written).map(([key, value]) => compile(key as keyof Values, value)));

/** Passed if every condition is true, failed if one is false, else unknown. */
export function testConditions(conditions: Conditions, evidence: Evidence, role: GlobRole = 'guard'): Outcome {
  return allOf(conditions.map((condition) => condition.test(evidence, role)));
}

/** Whether a rule's `when` is true only because the size is not known. */
export function restsOnUnknownSize(conditions: Conditions, evidence: Evidence): boolean {
  return conditions.some(
    ({ written, test }) => 'max-lines' in written && test(evidence, 'permission').code === 'size-unknown',
  );
}

/**
 * For conditions that let a pull request through. A rule's `when` must not use this: there, a false condition skips the
 * rule, so a symlink would switch the rule off.
 */
export function testPermittingConditions(conditions: Conditions, evidence: Evidence): Outcome {
  const outcome = testConditions(conditions, evidence, 'permission');
  if (outcome.status !== 'passed' || !conditions.some((condition) => condition.covers)) return outcome;
  return given(evidence, ['specialFiles'], ({ specialFiles }) => {
    if (specialFiles.length === 0) return outcome;
    const named = listOf(specialFiles.map(({ path, kind }) => `${path} (${kind.replace('-', ' ')})`));
    return failed('file-kind', `Not plain files: ${named}.`, 'Move them to a pull request that a person reviews.');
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
