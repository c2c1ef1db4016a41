import { posix } from 'node:path';
import type { NoteFinding } from './finding.ts';
import { type FolderListing, readListed } from './folder.ts';
import type { MemoryNote } from './notes.ts';
import { leavesFolder } from './resolve.ts';

const ELSEWHERE = /^([a-z][a-z0-9+.-]*:|\/|~)/i;

/** Compares each source that a note cites by digest with the file of that path, from the root or from the note. */
export function checkSources(
  root: string,
  listing: FolderListing,
  notes: readonly MemoryNote[],
): { findings: NoteFinding[]; citesOutside: boolean } {
  const files = new Set(listing.files);
  const digests = new Map<string, string>();
  const digestOf = (path: string): string => {
    const digest = digests.get(path) ?? readListed(root, path).sha256;
    digests.set(path, digest);
    return digest;
  };

  const findings: NoteFinding[] = [];
  let citesOutside = false;
  for (const { path, sources } of notes)
    for (const source of sources) {
      const candidates = [posix.normalize(source.path), posix.join(posix.dirname(path), source.path)];
      const found = candidates.find((candidate) => files.has(candidate));
      if (ELSEWHERE.test(source.path) || (!found && candidates.every(leavesFolder))) {
        citesOutside = true;
        continue;
      }
      const digest = found && digestOf(found);
      if (digest === source.sha256) continue;
      const message = digest
        ? `The source ${source.path} now has SHA-256 ${digest}. Check the note against it, then cite that digest.`
        : `The source ${source.path} is not in the folder.`;
      const key = `${path}\0${source.path}`;
      findings.push({ path, line: source.line, code: 'source-changed', message, key, detail: digest ?? '' });
    }
  return { findings, citesOutside };
}
