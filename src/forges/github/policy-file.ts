// Finding the policy on a commit, under either of its names, or else what was meant to be it.
import * as z from 'zod';
import { Sha } from '../../core/evidence/sha.ts';
import { CONFIG_FOLDERS, looksLikePolicy, POLICY_PATHS, type PolicyLookup } from '../../core/policy/source.ts';
import { isAbsent } from './answer.ts';
import { at, take } from './api.ts';
import { FILE_ENTRY } from './queries.ts';
import { fileTextOf } from './repository.ts';

const ENTRIES = 'entries { name type }';

/** The fields of a commit that give its policy. None of them is a connection, so they cost no points. */
export const COMMIT_POLICY = `oid ... on Commit {
  ${POLICY_PATHS.map((path, index) => `policy${index}: file(path: "${path}") ${FILE_ENTRY}`).join(' ')}
  tree { ${ENTRIES} }
  ${CONFIG_FOLDERS.map((path, index) => `folder${index}: file(path: "${path}") { object { ... on Tree { ${ENTRIES} } } }`).join(' ')} }`;

/** The fields of a repository that give its policy, and the commit that it was read at, in one step. */
export const POLICY_FIELDS = `defaultBranchRef { target { ${COMMIT_POLICY} } }`;

const Entries = z.array(z.object({ name: z.string(), type: z.string() }));
/** A file or a submodule of a folder's name has no entries. */
const Folder = z.object({ object: z.object({ entries: Entries.optional() }).nullable() });

/** From a repository's POLICY_FIELDS. */
export function policyFileOf(repository: unknown): PolicyLookup {
  return policyOn(at(repository, 'defaultBranchRef', 'target'));
}

/** From a commit's COMMIT_POLICY. */
export function policyOn(commit: unknown): PolicyLookup {
  const sha = take(Sha, at(commit, 'oid'));
  const texts = POLICY_PATHS.map((path, index) => fileTextOf(at(commit, `policy${index}`), path));
  const found = POLICY_PATHS.filter((_path, index) => texts[index] !== null);
  const text = texts.find((each) => each !== null) ?? null;
  return { commit: sha, text, found: text === null ? nearMissesOn(commit) : found };
}

function nearMissesOn(commit: unknown): string[] {
  const filesIn = (prefix: string, entries: z.infer<typeof Entries> = []): string[] =>
    entries.filter(({ type }) => type === 'blob').map(({ name }) => prefix + name);
  const inFolders = CONFIG_FOLDERS.flatMap((path, index) => {
    const folder = at(commit, `folder${index}`);
    return isAbsent(folder) ? [] : filesIn(`${path}/`, take(Folder, folder).object?.entries);
  });
  return [...filesIn('', take(Entries, at(commit, 'tree', 'entries'))), ...inFolders].filter(looksLikePolicy);
}
