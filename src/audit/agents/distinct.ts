// Lists each merge once, even if it was audited under several repository names.
import { isRepoKey } from '../../forges/repo-key.ts';
import type { Repositories } from '../../gate/ledger/repositories.ts';
import { type FindingEntry, currentFinding } from '../findings.ts';

export interface DistinctMerge {
  finding: FindingEntry;
  readonly home: string;
  /** The repository's home, and any other under which release 0.1 audited the same merge. */
  readonly homes: string[];
}

export async function distinctMerges(
  findings: Iterable<FindingEntry> | AsyncIterable<FindingEntry>,
  repositories: Repositories,
): Promise<DistinctMerge[]> {
  const byNumber = new Map<string, DistinctMerge>();
  for await (const finding of findings) {
    const home = repositories.homeOf(finding.repo);
    const id = `${home} ${finding.number}`;
    byNumber.set(id, { finding: currentFinding(byNumber.get(id)?.finding, finding), home, homes: [home] });
  }
  const merges = [...byNumber.values()];
  const distinct = merges.filter(({ home }) => isRepoKey(home));
  const named = merges.filter(({ home }) => !isRepoKey(home)).sort((a, b) => b.finding.seq - a.finding.seq);
  if (named.length === 0) return distinct;

  const byFingerprint = new Map(distinct.map((merge) => [fingerprintOf(merge.finding), merge]));
  for (const merge of named) {
    const fingerprint = fingerprintOf(merge.finding);
    const same = byFingerprint.get(fingerprint);
    if (same) {
      same.homes.push(merge.home);
      same.finding = currentFinding(same.finding, merge.finding);
    } else {
      byFingerprint.set(fingerprint, merge);
      distinct.push(merge);
    }
  }
  return distinct;
}

/** A fork shares its parent's commits, but not its pull requests' numbers and times. */
function fingerprintOf({ number, body: { url, mergedAt, mergeCommit, head } }: FindingEntry): string {
  return `${url.split('/', 3).join('/')} ${number} ${Date.parse(mergedAt)} ${mergeCommit ?? head}`.toLowerCase();
}
