// Works out what one `extends` entry should pin.
import * as z from 'zod';
import { sha256 } from '../../core/digest.ts';
import { Sha, Sha256 } from '../../core/evidence/sha.ts';
import type { PinnedText } from '../../core/policy/base-policies.ts';
import type { Pin } from '../../core/policy/schema.ts';
import { RepoName, RepoPath } from '../../core/policy/values.ts';
import { observe } from '../../forges/collecting.ts';
import type { Reader } from '../../forges/forge.ts';
import { loadTranslator } from './formats.ts';
import { fetchPinned } from './pinned.ts';

/** A pin as a person leaves it for `policy pin`: the commit and digest may be missing, or placeholders. */
const DraftPin = z.object({
  repo: RepoName,
  path: RepoPath,
  commit: z.unknown().optional(),
  sha256: z.unknown().optional(),
});
export type DraftPin = z.infer<typeof DraftPin>;

export const DraftEntry = DraftPin.extend({ catalogs: z.array(DraftPin).nullish() });
export type DraftEntry = z.infer<typeof DraftEntry>;

export interface EntryPins {
  readonly basePolicy: Pin;
  /** Those of the entry in its order, then any that are new. */
  readonly catalogs: readonly Pin[];
}

interface Resolved extends PinnedText {
  readonly pin: Pin;
}

export interface Wishes {
  /** The commit to pin in the base policy's repository, in place of the default branch's tip. */
  readonly commit?: Sha;
  /** More catalogs, by their paths in the base policy's repository. */
  readonly catalogs?: readonly string[];
}

export async function pinEntry(reader: Reader, entry: DraftEntry, wishes: Wishes): Promise<EntryPins> {
  const { repo } = entry;
  const listed = entry.catalogs ?? [];
  const added = (wishes.catalogs ?? []).filter(
    (wish) => !listed.some((each) => each.repo === repo && each.path === wish),
  );
  const drafts: DraftPin[] = [...listed, ...added.map((wish) => ({ repo, path: wish }))];
  // Files of one repository are read at one commit, so that a policy and its catalogs fit together.
  const commit = wishes.commit ?? chosenCommit(entry) ?? (await reader.defaultTip(repo));
  const basePolicy = await resolve(reader, entry, commit, !wishes.commit);
  const catalogs = await Promise.all(
    drafts.map(async (draft) =>
      draft.repo === repo
        ? resolve(reader, draft, chosenCommit(draft) ?? commit, !wishes.commit)
        : resolve(reader, draft, chosenCommit(draft) ?? (await reader.defaultTip(draft.repo)), true),
    ),
  );
  const translator = await loadTranslator(basePolicy.text);
  const found =
    (await translator?.findCatalogs(basePolicy, (each) => reader.readFile(repo, each, commit), catalogs)) ?? [];
  return {
    basePolicy: basePolicy.pin,
    catalogs: [
      ...catalogs.map(({ pin }) => pin),
      ...found.map(({ name, text }) => ({ repo, path: name, commit, sha256: sha256(text) })),
    ],
  };
}

/** A commit written without a digest is the user's choice: add the digest, and do not move the pin. */
function chosenCommit(draft: DraftPin): Sha | undefined {
  return Sha256.safeParse(draft.sha256).success ? undefined : Sha.safeParse(draft.commit).data;
}

/**
 * With `mayStay`, a valid pin of the same bytes keeps its commit. Otherwise a base policy in the policy's own
 * repository would move on every run.
 */
async function resolve(reader: Reader, draft: DraftPin, commit: Sha, mayStay: boolean): Promise<Resolved> {
  const { repo, path } = draft;
  const text = await fetchPinned(reader, { repo, path, commit });
  const pin = { repo, path, commit, sha256: sha256(text) };
  const old = mayStay && draft.sha256 === pin.sha256 && Sha.safeParse(draft.commit).data;
  if (!old || old === commit) return { name: path, text, pin };
  const before = await observe(() => reader.readFile(repo, path, old));
  return { name: path, text, pin: before.observed && before.value === text ? { ...pin, commit: old } : pin };
}
