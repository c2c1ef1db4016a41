import { existsSync } from 'node:fs';
import * as z from 'zod';
import { validate } from '../../core/document/validate.ts';
import { HeadlockError } from '../../core/errors.ts';
import { Sha } from '../../core/evidence/sha.ts';
import { declaredParameters, readPolicyDocument } from '../../core/policy/layer.ts';
import type { Pin } from '../../core/policy/schema.ts';
import { fileSource } from '../../core/policy/source.ts';
import { RepoName, RepoPath } from '../../core/policy/values.ts';
import type { Outcome } from '../../core/result.ts';
import type { Reader } from '../../forges/forge.ts';
import { connect } from '../../forges/index.ts';
import type { Environment } from '../../forges/site.ts';
import { readUserFile, writeUserFile } from '../../system/files.ts';
import { locateRepo } from '../target.ts';
import { lintBasePolicy } from './lint.ts';
import { expectValid, loadPolicy } from './load.ts';
import { type DraftPin, DraftEntry, pinEntry } from './pin-entries.ts';
import { withEntry } from './pin-text.ts';

export interface PinOptions {
  readonly env: Environment;
  readonly file: string;
  /** Only this repository's entries: its URL, or owner/name. */
  readonly repo?: string;
  /** Only this base policy, which is added if it is new. */
  readonly path?: string;
  readonly commit?: string;
  readonly catalog?: readonly string[];
  /** The URL of any repository on the forge. Default: `repo` if that is a URL, else the clone's remote. */
  readonly forge?: string;
}

export interface PinReport {
  readonly file: string;
  readonly pins: readonly (Pin & { readonly change: 'added' | 'updated' | 'unchanged' })[];
  /** What will hold every pull request until the policy binds or answers it. */
  readonly todo: readonly Outcome[];
}

const Drafts = z.looseObject({ extends: z.array(DraftEntry).nullish() });
const Named = z.object({
  repo: RepoName.optional(),
  path: RepoPath.optional(),
  commit: Sha.optional(),
  catalog: z.array(RepoPath).optional(),
});
/** Faults that the policy's own file can fix. Any other means that the pins would be useless. */
const LEFT_TO_DO = ['floor-parameter', 'requirement-unanswered'];

/**
 * Writes and updates the pins of `extends` in place. The file is written once, and only if its base policies can be
 * used.
 */
export async function pinPolicy(options: PinOptions): Promise<PinReport> {
  const { file, env } = options;
  const url = options.repo?.includes('://') ? options.repo : undefined;
  const site = await locateRepo(url ?? options.forge, env);
  const { repo, path, commit, catalog } = namedIn({ ...options, repo: url ? site.repo : options.repo });
  const original = path && !existsSync(file) ? 'version: 1\n' : await readUserFile(file, 1);
  const entries = readPolicyDocument(original, file).as(Drafts).extends ?? [];
  const isNamed = (entry: DraftPin): boolean =>
    (!repo || entry.repo.toLowerCase() === repo.toLowerCase()) && (!path || entry.path === path);
  const all: DraftEntry[] = repo && path && !entries.some(isNamed) ? [...entries, { repo, path }] : entries;
  if (!all.some(isNamed))
    throw new HeadlockError(
      `${file} extends nothing${repo ? ` from ${repo}` : ''}.`,
      'Add a base policy with: headlock policy pin REPO PATH',
    );

  const reader = await connect(site, env);
  let text = original;
  const pins: PinReport['pins'][number][] = [];
  for (const [index, entry] of all.entries()) {
    if (!isNamed(entry)) continue;
    const pinned = await pinEntry(reader, entry, { commit, catalogs: catalog });
    text = withEntry(text, file, index, pinned);
    pins.push(
      reported(pinned.basePolicy, entries[index]),
      ...pinned.catalogs.map((pin, at) => reported(pin, entry.catalogs?.[at])),
    );
  }
  const todo = await findFaults(text, file, reader);
  if (text !== original) await writeUserFile(file, text);
  return { file, pins, todo };
}

function namedIn(options: PinOptions): z.infer<typeof Named> {
  if (options.commit && !options.repo)
    throw new HeadlockError('--commit needs a repository.', 'Run: headlock policy pin REPO --commit SHA');
  if (options.catalog && !options.path)
    throw new HeadlockError('--catalog needs a base policy.', 'Run: headlock policy pin REPO PATH --catalog PATH');
  const validated = validate(Named, options);
  if ('value' in validated) return validated.value;
  throw new HeadlockError(validated.findings[0]?.message ?? '', validated.findings[0]?.suggestion ?? '');
}

function reported(pin: Pin, before: DraftPin | undefined): PinReport['pins'][number] {
  const isSame = before?.commit === pin.commit && before.sha256 === pin.sha256;
  return { ...pin, change: before ? (isSame ? 'unchanged' : 'updated') : 'added' };
}

async function findFaults(text: string, file: string, reader: Reader): Promise<readonly Outcome[]> {
  const document = readPolicyDocument(text, file);
  // A base policy's own `extends` can be checked only once a repository has bound its parameters.
  if (Object.keys(declaredParameters(document)).length > 0) return lintBasePolicy(document).then(() => []);
  const { faults } = expectValid(await loadPolicy(fileSource(file, text), reader));
  const fatal = faults.find(({ code }) => !LEFT_TO_DO.includes(code));
  if (fatal) throw new HeadlockError(`${file} is left as it was. ${fatal.message}`, fatal.next ?? '');
  return faults;
}
