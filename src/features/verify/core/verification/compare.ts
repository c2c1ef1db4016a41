import { createHmac } from 'node:crypto';
import type { VerifierFinding, VerifierOutput } from './outputs.ts';
import type { FindingComparison, Differences } from './result.ts';

const MAX_LISTED = 50;
const FINGERPRINT_DIGITS = 16;

interface Group {
  readonly finding: VerifierFinding;
  readonly details: string[];
}

interface Disclosure {
  /** Keys the fingerprints, so that a reader without the contents cannot test a guess at a path or title. */
  readonly secret: string;
  readonly shownCode: (code: string) => string;
}

/** `base` and `head` hold one output for each step. */
export function compareFindings(
  base: readonly VerifierOutput[],
  head: readonly VerifierOutput[],
  disclosure: Disclosure,
): FindingComparison {
  const [before, after] = [groupsOf(base), groupsOf(head)];
  const classes: Record<keyof FindingComparison, [string, VerifierFinding][]> = {
    new: [],
    changed: [],
    resolved: [],
    unchanged: [],
  };
  for (const [identity, group] of after) {
    const earlier = before.get(identity);
    const name = !earlier ? 'new' : stateOf(earlier) === stateOf(group) ? 'unchanged' : 'changed';
    classes[name].push([identity, group.finding]);
  }
  for (const [identity, { finding }] of before) if (!after.has(identity)) classes.resolved.push([identity, finding]);
  return {
    new: differencesOf(classes.new, disclosure),
    changed: differencesOf(classes.changed, disclosure),
    resolved: differencesOf(classes.resolved, disclosure),
    unchanged: differencesOf(classes.unchanged, disclosure),
  };
}

function groupsOf(outputs: readonly VerifierOutput[]): Map<string, Group> {
  const groups = new Map<string, Group>();
  outputs.forEach(({ findings }, step) => {
    for (const finding of findings) {
      const identity = JSON.stringify([step, finding.dimension, finding.code, finding.key]);
      const group = groups.get(identity) ?? { finding, details: [] };
      group.details.push(finding.detail);
      groups.set(identity, group);
    }
  });
  return groups;
}

function stateOf({ details }: Group): string {
  return JSON.stringify(details.toSorted());
}

function differencesOf(members: readonly [string, VerifierFinding][], { secret, shownCode }: Disclosure): Differences {
  const findings = members.slice(0, MAX_LISTED).map(([identity, { dimension, code }]) => ({
    fingerprint: createHmac('sha256', secret).update(identity).digest('hex').slice(0, FINGERPRINT_DIGITS),
    dimension,
    code: shownCode(code),
  }));
  return { count: members.length, findings: findings.sort((a, b) => a.fingerprint.localeCompare(b.fingerprint)) };
}
