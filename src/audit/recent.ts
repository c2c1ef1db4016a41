import type { Finding } from '../core/audit/finding.ts';
import type { Evidence } from '../core/evidence/evidence.ts';
import type { Policy } from '../core/policy/policy.ts';
import { instantOf } from '../core/time.ts';
import type { Site } from '../forges/site.ts';
import { Archive, type ArchiveOptions, oldestFirst } from './archive.ts';
import { examineAll } from './batches.ts';
import type { WriterRecords } from './receipts.ts';
import { pastOf } from './stored.ts';

export interface RecentMerge {
  readonly number: number;
  readonly url: string;
  /** Under the policy then in force. */
  readonly finding: Finding;
  /** As of the merge, which is its `readAt`. Null where the pull request or its merged head could not be read. */
  readonly evidence: Evidence | null;
}

/** A repository's last merges, newest first, with evidence that is enough for `policy`. It uses no ledger. */
export async function recentMerges(
  site: Site,
  count: number,
  options: ArchiveOptions & { readonly policy?: Policy },
): Promise<RecentMerge[]> {
  const archive = await Archive.open(site, options);
  const { defaultBranch, merges } = await archive.list(
    (listed) => listed.toSorted(oldestFirst).at(-count)?.mergedAt ?? instantOf(0),
  );
  const writerRecords: WriterRecords = async () => ({ receipt: null, isBypassed: false });
  const examiner = { archive, defaultBranch, trial: options.policy, writerRecords };
  const recent: RecentMerge[] = [];
  for await (const batch of examineAll(examiner, merges.toReversed().slice(0, count), options))
    for (const {
      number,
      finding: { url, finding },
      stored,
    } of batch)
      recent.push({ number, url, finding, evidence: stored && pastOf(stored).strict });
  return recent;
}
