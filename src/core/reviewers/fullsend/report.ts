// The comment in which Fullsend Review reports each run.
import * as z from 'zod';
import type { Post } from '../../evidence/evidence.ts';
import { countOf, listOf } from '../../text/phrases.ts';
import { markerJson, opensWith, soleMarker, splitOpening } from '../markers.ts';
import {
  clean,
  declined,
  hasFindings,
  objects,
  type PostReading,
  SEVERITIES,
  type Thresholds,
  unrecognised,
} from '../reviewer.ts';

export const ASK_AGAIN = 'Comment: /fs-review';
const HEAD = /<!-- (?:\*\*Head SHA:\*\* |fullsend:review-head:)([0-9a-f]{7,64}) -->/g;
const FINDINGS = /<!-- fullsend:review-findings-v2:(\S*) -->/g;
/** It opens the notice of a failure. Further down, it could be part of a finding. */
const REASON = /^(?:#{1,3} Review\b.*\s+)?(?:\*\*(?:Head SHA|Outcome):\*\*.*\n){0,2}\*\*Reason:\*\* `?([\w-]{1,60})/;

const Findings = z.lazy(() =>
  z.object({
    version: z.literal(2),
    action: z.string().optional(),
    findings: z.array(z.object({ id: z.string().nullish(), severity: z.enum(SEVERITIES) })),
    dispositions: z.array(z.object({ id: z.string(), status: z.string().optional() })).default([]),
  }),
);
type Findings = z.infer<typeof Findings>;

export function isReport(post: Post): boolean {
  return opensWith(post.body, '<!-- fullsend:review-agent -->');
}

/** Earlier runs stay in the same body, with their old markers. The latest comes first. */
export function runsOf(post: Post): [string, ...string[]] {
  return post.body.split('<!-- sticky:history-start -->') as [string, ...string[]];
}

export function decode<T>(run: string, marker: RegExp, schema: z.ZodType<T>): T | undefined {
  return markerJson(Buffer.from(soleMarker(run, marker) ?? '', 'base64').toString(), schema);
}

export function statesApproval(report: Post): boolean {
  return decode(runsOf(report)[0], FINDINGS, Findings)?.action === 'approve';
}

export function readReport(report: Post, head: string, thresholds: Thresholds): PostReading {
  const [current, ...history] = runsOf(report);
  const reading = readRun(current, thresholds);
  if (reading.verdict !== 'declined') return reading;
  // A failed run does not cancel an earlier objection to the same head, or a report that may have been one.
  const earlier = history
    .map((run) => readRun(run, thresholds))
    .find(({ verdict, commit }) => verdict !== 'declined' && commit === head);
  return earlier && earlier.verdict !== 'clean' ? earlier : reading;
}

function readRun(run: string, thresholds: Thresholds): PostReading {
  const commit = soleMarker(run, HEAD) ?? null;
  const findings = decode(run, FINDINGS, Findings);
  const action = findings?.action;
  if (run.includes('<!-- fullsend:request-changes -->') || action === 'request-changes' || action === 'reject')
    return objects('requested changes', commit);
  const open = findings ? openSeverities(findings, thresholds['max-severity']) : [];
  if (open.length > 0)
    return hasFindings(`has ${countOf(open.length, 'open finding')} (${listOf([...new Set(open)])})`, commit);
  if (action === 'comment') return objects('commented without approving', commit);

  const reason = REASON.exec(splitOpening(run).rest)?.[1];
  const isUnreadable = !findings && run.includes('fullsend:review-findings');
  if (action === 'failure' || (reason && action === undefined && !isUnreadable))
    return declined(`could not review (${reason ?? 'failure'})`, commit);
  if (commit === null) return unrecognised('posted a report that does not name one commit');
  if (!findings) return unrecognised('posted a report with no readable list of findings', commit);
  if (action !== undefined && action !== 'approve') return unrecognised('reported an unknown action', commit);
  const tolerated = thresholds['max-severity'];
  return clean(`approved with no open finding${tolerated ? ` above ${tolerated}` : ''}`, commit);
}

/** A reclassified finding is still open, at its new severity. */
function openSeverities({ findings, dispositions }: Findings, tolerated: Thresholds['max-severity']): string[] {
  const closed = new Set<unknown>(dispositions.map(({ id }) => id));
  for (const { id, status } of dispositions) {
    if (status !== 'resolved_by_change' && status !== 'dismissed_by_human') closed.delete(id);
  }
  const limit = tolerated ? SEVERITIES.indexOf(tolerated) : -1;
  return findings
    .filter(({ id, severity }) => !closed.has(id) && SEVERITIES.indexOf(severity) > limit)
    .map(({ severity }) => severity);
}
