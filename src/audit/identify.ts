// Which repository is being audited, and which entries of release 0.1 are that repository's.
import { earliest, instantOf, latest } from '../core/time.ts';
import type { RepoInfo } from '../forges/repo-info.ts';
import { repoKey } from '../forges/repo-key.ts';
import { repoUrl } from '../forges/site.ts';
import { attachmentKind, nameKind, Repositories } from '../gate/ledger/repositories.ts';
import type { Entries } from '../store/ledger/ledger.ts';
import type { Archive } from './archive.ts';
import { type FindingEntry, listFindings } from './findings.ts';

export interface AuditedRepo {
  readonly key: string;
  /** Its present URL, in lower case. */
  readonly url: string;
  /** Each URL that it has had, except those whose earlier entries are another repository's. */
  readonly urls: readonly string[];
  /** Its key, and then the URLs whose entries are attached to it. */
  readonly filedUnder: readonly string[];
}

/** Records the repository's name. `reachedBy` are the lower-case URLs that the forge has just resolved to it. */
export async function identify(
  ledger: Entries,
  archive: Archive,
  { id, createdAt }: RepoInfo,
  reachedBy: readonly string[],
): Promise<AuditedRepo> {
  const { site } = archive.reader;
  const [key, present] = [repoKey(site, id), repoUrl(site).toLowerCase()];
  const before = await Repositories.read(ledger);
  const former = reachedBy.filter((url) => url !== present && !before.holdersOf(url).includes(key));
  const isKnown =
    before.labelOf(key) === present &&
    before.holdersOf(present).includes(key) &&
    (!createdAt || before.hasCreationTime(key));
  // The last name recorded is its label.
  if (!isKnown || former.length > 0)
    for (const url of [...former, present]) await ledger.append(nameKind, { repo: key, body: { url, createdAt } });

  const filed = await ledger.repositories();
  for (const url of new Set([...before.urlsOf(key), ...former, present])) {
    if (!filed.includes(url) || before.homeOf(url) !== url || before.hasRefused(key, url)) continue;
    const findings = await listFindings(ledger, [url]);
    const lastMergedAt = latest(findings.map(({ body }) => body.mergedAt));
    if (!lastMergedAt) continue;
    const body = { url, attached: await showsEveryMerge(archive, findings), lastMergedAt };
    await ledger.append(attachmentKind, { repo: key, key: `${key} ${url}`, body });
  }
  const after = await Repositories.read(ledger);
  const urls = after.urlsOf(key).filter((url) => !after.hasRefused(key, url));
  return { key, url: present, urls, filedUnder: after.filedUnder(key) };
}

/** A name alone proves nothing: another repository may have had it. */
async function showsEveryMerge(archive: Archive, findings: readonly FindingEntry[]): Promise<boolean> {
  const oldest = earliest(findings.map(({ body }) => body.mergedAt)) ?? instantOf(0);
  const listed = new Map((await archive.list(() => oldest)).merges.map((merge) => [merge.number, merge]));
  return findings.every(({ number, body }) => {
    const merge = listed.get(number);
    return merge?.mergeCommit === body.mergeCommit && Date.parse(merge.mergedAt) === Date.parse(body.mergedAt);
  });
}
