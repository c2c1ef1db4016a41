import * as z from 'zod';
import { sha256 } from '../../core/digest.ts';
import type { Patches, Review } from '../../core/evidence/evidence.ts';
import { Sha } from '../../core/evidence/sha.ts';
import { decodeText } from '../../core/text/encoding.ts';
import { earliest, Instant, isAfter } from '../../core/time.ts';
import { unusableAnswer } from '../http/error.ts';
import { at, take } from './api.ts';
import type { Pull } from './pull.ts';
import { selectCommit } from './selecting.ts';
import type { Timeline } from './timeline.ts';

const LINE_NUMBERS = /\n@@ -[\d,]+ \+[\d,]+ @@/g;
/** With the enclosing function's name, which the other side's edits can change. */
const HUNK_HEADER = /\n@@ [^\n]*/g;

export async function fetchPatches(pull: Pull, stale: readonly Review[], timeline: Timeline): Promise<Patches | null> {
  const seen = await Promise.all(
    stale.map(async (review) => ({ review: review.sequence, commit: await commitSeenBy(review, pull, timeline) })),
  );
  const candidates = seen.flatMap(({ review, commit }) => (commit ? { review, commit } : []));
  if (candidates.length === 0) return null;
  // By its id: a tag of the same name would be used instead of the branch.
  const base = take(Sha, at(await pull.reread('baseRef { target { oid } }'), 'baseRef', 'target', 'oid'));
  const [head, reviewed] = await Promise.all([
    fetchPatchDigest(pull, base, pull.change.head),
    Promise.all(
      candidates.map(async (candidate) => ({
        ...candidate,
        digest: await fetchPatchDigest(pull, base, candidate.commit),
      })),
    ),
  ]);
  return { head, reviewed };
}

const Dated = z.array(z.object({ createdAt: Instant }));
const Sightings = z
  .object({ checkSuites: z.object({ nodes: Dated }), status: z.object({ contexts: Dated }).nullable() })
  .transform(({ checkSuites, status }) => [...checkSuites.nodes, ...(status?.contexts ?? [])])
  .nullable();

/**
 * GitHub may have re-pointed the review at a later commit. What it saw is then the commit that the next force-push
 * replaced. Either way, a suite or status must show that the commit existed when the review was given.
 */
async function commitSeenBy(review: Review, pull: Pull, timeline: Timeline): Promise<string | null> {
  const forcePushes = timeline.filter((item) => item.__typename === 'HeadRefForcePushedEvent');
  const nextPush = forcePushes.find(({ createdAt }) => isAfter(createdAt, review.at));
  const wasPushedLater = forcePushes.some(
    ({ createdAt, afterCommit }) => afterCommit?.oid === review.commit && !isAfter(review.at, createdAt),
  );
  const sha = wasPushedLater ? nextPush?.beforeCommit?.oid : review.commit;
  if (!sha) return null;
  const firstSeenAt = await fetchFirstSighting(pull, sha);
  return firstSeenAt && isAfter(review.at, firstSeenAt) ? sha : null;
}

/** When a suite or a status first showed that the commit existed. */
export async function fetchFirstSighting({ api }: Pull, sha: string): Promise<Instant | null> {
  const fields = 'checkSuites(first: 100) { nodes { createdAt } } status { contexts { createdAt } }';
  const sightings = take(Sightings, await selectCommit(api, sha, fields));
  return earliest(sightings?.map(({ createdAt }) => createdAt) ?? []);
}

/** Covers every changed line with its context, white space and modes, but not the line numbers, which a rebase shifts. */
async function fetchPatchDigest(pull: Pull, base: Sha, commit: string): Promise<string> {
  return sha256(withoutPlaces(await fetchDiff(pull, base, commit), LINE_NUMBERS));
}

/** Whether a merge holds the edits of both its parents, each where it was made, and no others. */
export async function addsNothing(pull: Pull, merge: Sha, own: Sha, merged: Sha): Promise<boolean> {
  const diffsFrom = (from: Sha, parent: Sha): Promise<[string, string]> =>
    Promise.all([fetchDiff(pull, from, parent), fetchDiff(pull, from, merge)]);
  const [before, after] = await diffsFrom(merged, own);
  if (before === after) return true;
  if (withoutPlaces(before, LINE_NUMBERS) !== withoutPlaces(after, LINE_NUMBERS)) return false;
  // An edit that was moved between like lines gives the same patch, but shows beside what the base brought in.
  const [offered, taken] = await diffsFrom(own, merged);
  return withoutPlaces(offered, HUNK_HEADER) === withoutPlaces(taken, HUNK_HEADER);
}

async function fetchDiff(pull: Pull, base: Sha, commit: string): Promise<string> {
  const diff = decodeText(await pull.diff(base, commit), `The patch of ${commit}`);
  if (!diff.startsWith('diff --git ') || !diff.endsWith('\n'))
    throw unusableAnswer(`The patch of ${commit} is empty or cut short`);
  return diff;
}

/** A file with no hunk is binary, and only the blob ids on its index line tell its versions apart. */
function withoutPlaces(diff: string, place: RegExp): string {
  return diff
    .split(/(?<=\n)(?=diff --git )/)
    .map((file) =>
      file.includes('\n@@ ') ? file.replace(/\nindex \w+\.\.\w+/, '\nindex').replace(place, '\n@@') : file,
    )
    .join('');
}
