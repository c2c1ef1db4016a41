// Deciding on the evidence that an audit keeps.
import { type Judged, judgePast } from '../core/audit/judge.ts';
import type { FailureKind } from '../core/errors.ts';
import type { Evidence, Post } from '../core/evidence/evidence.ts';
import type { Unobserved } from '../core/evidence/part.ts';
import { type Past, rewind } from '../core/evidence/rewind.ts';
import type { Policy } from '../core/policy/policy.ts';
import { mayEditPolicy } from '../core/policy/proposal.ts';
import { isUncounted } from '../core/policy/size.ts';
import { FEATURE_PARTS } from '../features/index.ts';
import type { Stored } from './findings.ts';
import { gapsIn } from './rate-limit-wait.ts';

const LASTING: readonly FailureKind[] = ['not-collected', 'unsupported', 'expired', 'too-large'];

export function pastOf({ evidence, asOf }: Pick<Stored, 'evidence' | 'asOf'>): Past {
  return asOf ? rewind(evidence, asOf) : { strict: evidence, lenient: evidence };
}

/** A passing head proves nothing if the diff that landed may be different. */
export function judgeStored(policy: Policy, stored: Stored): Judged {
  const judged = judgePast(policy, pastOf(stored));
  const { doubt } = stored;
  return doubt && judged.finding !== 'premature' ? { finding: 'unknown', causes: [doubt, ...judged.causes] } : judged;
}

/** The gaps that reading again could fill. */
export function failedReads(value: unknown): Unobserved[] {
  return gapsIn(value).filter(({ kind }) => !LASTING.includes(kind));
}

/** What a policy asks of the collectors beyond whole parts. Evidence collected without it would mislead. */
export function demandsOf({ needs, identity }: Policy, { reviews, comments, files }: Evidence): string[] {
  const posts = [reviews, comments].flatMap((part): readonly Post[] => (part.observed ? part.value : []));
  // A person's text, and the list of a post's editors, are read only for a rule that uses them.
  const authors = posts.flatMap(({ author, otherEditors }) =>
    author.bot && otherEditors !== null ? [] : author.login.toLowerCase(),
  );
  const isOwnKind = [...FEATURE_PARTS.keys()].some((name) => needs.parts.has(name));
  return [
    ...[...needs.reviewers].filter((login) => authors.includes(login)).map((login) => `the posts of ${login}`),
    ...[...needs.outputsOf].map((app) => `the check output of ${app}`),
    ...needs.teams.map((team) => `the members of ${team}`),
    ...needs.waiverLabels.map((label) => `the time of the label ${label}`),
    ...(needs.countsLines && files.observed && files.value.some(isUncounted) ? ['the size of each file'] : []),
    ...(isOwnKind ? [`what was read for the policy ${identity.sha256} alone`] : []),
  ];
}

export function unmetDemands(policy: Policy, { evidence, collected }: Stored): string[] {
  return demandsOf(policy, evidence).filter((demand) => !collected.includes(demand));
}

/** The parts that the policy's verdict rests on. Labels are rewound by their events. */
export function partsFor({ needs }: Policy, { evidence, asOf }: Stored): unknown[] {
  const { files, specialFiles, labelEvents } = evidence;
  return [
    ...[...needs.parts].map((name) => evidence[name]),
    files.observed && needs.needsFileKinds(files.value) && specialFiles,
    mayEditPolicy(evidence) && evidence.proposedPolicy,
    asOf !== null && needs.parts.has('labels') && labelEvents,
  ];
}

/** Whether reading the forge again would tell the policy nothing new. */
export function suffices(policy: Policy, stored: Stored): boolean {
  const isWanting = ({ kind }: Unobserved): boolean => kind === 'not-collected' || !LASTING.includes(kind);
  const isWhole = stored.doubt?.cause !== 'unread' && !gapsIn(partsFor(policy, stored)).some(isWanting);
  const lacksDefaultBranch = policy.grants.length > 0 && stored.evidence.change.defaultBranch === undefined;
  return isWhole && !lacksDefaultBranch && unmetDemands(policy, stored).length === 0;
}
