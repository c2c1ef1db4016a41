// An audit as a Gemara AuditLog. Premature is a Finding, unknown a Gap, clean a Strength, and the rest Observations.
import type { Finding } from '../../../core/audit/finding.ts';
import { shortSha } from '../../../core/text/phrases.ts';
import { ALWAYS_REQUIREMENT, GEMARA_VERSION, HEADLOCK } from '../core/carried.ts';
import type { AuditLog } from '../core/schemas/audit-log.ts';
import { gemaraYaml } from '../core/write/yaml.ts';
import type { Audit, AuditedMerge } from '../../../audit/report.ts';
import { backtestOf, headlineOf, notesOf, repoName, subjectOf } from '../../../audit/reports/wording.ts';

type Result = AuditLog['results'][number];
type Reference = { readonly id: string; readonly title: string; readonly version: string };

const TYPES: Readonly<Record<Finding, Result['type']>> = { premature: 'Finding', unknown: 'Gap', clean: 'Strength' };
const GATE: Reference = { id: 'headlock', title: 'What Headlock asks of every pull request', version: '1' };

export function auditGemara(audit: Audit): string {
  const { repositories, merges, directPushes, problems, until } = audit;
  const policies = merges.map((merge) => policyOf(merge, audit));
  const references = [...new Map([GATE, ...policies].map((reference) => [reference.id, reference])).values()];
  const summary = [headlineOf(audit), backtestOf(audit) ?? []].flat().join(' ');
  const general = (id: string, type: Result['type'], title: string, description: string): Result => ({
    id,
    title,
    type,
    description,
    'criteria-reference': criteria(GATE, []),
  });
  const log: AuditLog = {
    metadata: {
      id: `audit/${until}`,
      type: 'AuditLog',
      'gemara-version': GEMARA_VERSION,
      date: until,
      description: 'Each merge, judged on the evidence as it was at the moment of the merge.',
      author: HEADLOCK,
      'mapping-references': references,
    },
    target: {
      id: repositories.join(' '),
      name: subjectOf(audit),
      type: 'Software',
      ...(repositories.length === 1 && { uri: repositories[0] }),
    },
    summary,
    criteria: references.map(({ id }) => ({ 'reference-id': id })),
    results: [
      ...problems.map(({ repo, message }) => general(repo, 'Gap', `The audit of ${repo} is unfinished`, message)),
      ...merges.map((merge) => resultOf(merge, policyOf(merge, audit), until)),
      ...directPushes.map(({ url, commit, author, headline }) =>
        general(url, 'Observation', `${shortSha(commit)} was pushed directly`, `By ${author}: ${headline}`),
      ),
    ],
  };
  // A log must have a result.
  if (log.results.length === 0) log.results.push(general('no-merges', 'Observation', 'Nothing was merged', summary));
  return gemaraYaml(log);
}

function policyOf({ policy }: AuditedMerge, { backtest }: Audit): Reference {
  const sha256 = (backtest?.policy ?? policy)?.sha256;
  const title = backtest?.policy.path ?? (policy?.origin === 'built-in' ? 'The built-in policy' : '.headlock.yml');
  return sha256 ? { id: `policy@${sha256}`, title, version: `sha256:${sha256}` } : GATE;
}

function criteria({ id }: Reference, rules: readonly string[]): Result['criteria-reference'] {
  const entries = [...new Set(rules.length > 0 ? rules : [ALWAYS_REQUIREMENT])];
  return { 'reference-id': id, entries: entries.map((rule) => ({ 'reference-id': rule })) };
}

function resultOf(merge: AuditedMerge, policy: Reference, collectedAt: string): Result {
  const { url, repo, number, finding, causes, head, mergeCommit, mergedAt, mergedBy, evidence, attribution } = merge;
  const notes = notesOf(merge).map(({ title, message }) => `${title}: ${message}`);
  const payload = { head, mergeCommit, mergedAt, mergedBy, attribution };
  return {
    id: url,
    title: `${repoName(repo)}#${number} is ${finding}: ${merge.title}`,
    type: finding === 'clean' && notes.length > 0 ? 'Observation' : TYPES[finding],
    description: notes.join(' ') || 'Every rule was met at the moment of the merge.',
    'criteria-reference': criteria(
      policy,
      causes.flatMap(({ rule }) => rule ?? []),
    ),
    evidence: [{ id: `${url}@${head ?? 'unknown'}`, type: evidence, 'collected-at': collectedAt, payload }],
  };
}
