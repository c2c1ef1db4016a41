import { diff3Merge } from 'node-diff3';
import { formatProblem } from '../../core/document/problems.ts';
import { HeadlockError } from '../../core/errors.ts';
import type { ChangedFile, Evidence, Facts } from '../../core/evidence/evidence.ts';
import { observed } from '../../core/evidence/part.ts';
import { pathsMatching } from '../../core/policy/conditions.ts';
import type { Policy } from '../../core/policy/policy.ts';
import {
  isPolicyOrNearMiss,
  isPolicyPath,
  POLICY_PATHS,
  type PolicyLookup,
  repositorySource,
} from '../../core/policy/source.ts';
import { valueOf } from '../../forges/collecting.ts';
import { loadPolicy } from '../policy/load.ts';
import { offered, type Sources } from './sources.ts';

const MOST_PROBLEMS = 10;
/** The usual message gives the file's digest, and a fork's author may name a file that they cannot read. */
const WRONG_PIN = 'A pin under "extends" does not match its file. Run: headlock policy pin';
const BROKEN_BY_MERGE = 'The base branch has edited it too: merge that in to see the mistake.';

/** What is wrong with the policy, and its base policies, as merging would leave them. */
export async function collectProposedPolicy(
  sources: Sources,
  files: Evidence['files'],
): Promise<Facts['proposedPolicy']> {
  const lint = async (lookup: PolicyLookup): Promise<string[]> =>
    problemsOf(await loadPolicy(repositorySource(observed(lookup)), sources.reader)).slice(0, MOST_PROBLEMS);
  const lookup = await lookUpMerged(sources, files.observed ? files.value : null);
  const problems = await lint(lookup);
  const text = problems.length === 0 ? await withLaterEdits(sources, lookup) : null;
  if (text === null) return { problems };
  const merged = await lint({ ...lookup, text });
  return { problems: merged.length > 0 ? [BROKEN_BY_MERGE, ...merged] : [] };
}

/**
 * The head's policy, merged with what the default branch has done to it since they parted. Null where that is nothing,
 * or conflicts, which stops the merge anyway.
 */
async function withLaterEdits({ reader, reading }: Sources, { text }: PolicyLookup): Promise<string | null> {
  const current = valueOf(reading.policyFile);
  const isIntoDefault = reading.change.base === reading.change.defaultBranch;
  if (!isIntoDefault || text === null || current.text === null || current.text === text) return null;
  const mergeBase = await offered(reading.mergeBase, 'the merge base')();
  if (mergeBase === current.commit) return null;
  const texts = await Promise.all(POLICY_PATHS.map((path) => reader.readFile(reader.site.repo, path, mergeBase)));
  const original = texts.find((each) => each !== null) ?? '';
  if (original === current.text) return null;
  const regions = diff3Merge(linesOf(text), linesOf(original), linesOf(current.text));
  return regions.some(({ conflict }) => conflict) ? null : regions.flatMap(({ ok }) => ok ?? []).join('');
}

function linesOf(text: string): string[] {
  return text.split(/(?<=\n)/);
}

/** A file that the pull request leaves alone is as the default branch has it, however old the head is. */
async function lookUpMerged({ reader, reading }: Sources, files: readonly ChangedFile[] | null): Promise<PolicyLookup> {
  const { head, base, defaultBranch } = reading.change;
  const current = valueOf(reading.policyFile);
  const touched = files && pathsMatching(files, isPolicyOrNearMiss);
  const isKept = (path: string): boolean => base === defaultBranch && touched !== null && !touched.includes(path);
  const texts = await Promise.all(
    POLICY_PATHS.map((path) => reader.readFile(reader.site.repo, path, isKept(path) ? current.commit : head)),
  );
  const text = texts.find((each) => each !== null) ?? null;
  if (text !== null) return { commit: head, text, found: POLICY_PATHS.filter((_path, index) => texts[index] !== null) };
  const written = (files ?? []).flatMap(({ path, status }) =>
    status !== 'deleted' && isPolicyOrNearMiss(path) ? path : [],
  );
  const nearMisses = [...current.found.filter(isKept), ...written].filter((path) => !isPolicyPath(path));
  return { commit: head, text, found: nearMisses };
}

function problemsOf({ invalid, faults }: Policy): string[] {
  if (invalid) return invalid.problems.map(formatProblem);
  const unread = faults.find(({ failure }) => failure !== undefined && failure !== 'invalid');
  if (unread) throw new HeadlockError(unread.message, unread.next ?? 'Check again.', { kind: unread.failure });
  return faults.map(({ code, message }) => (code === 'floor-pin-mismatch' ? WRONG_PIN : message));
}
