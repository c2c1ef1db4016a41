import { HeadlockError } from '../../../core/errors.ts';
import { runForOutput } from '../../../system/process.ts';
import { Sha } from '../../../core/evidence/sha.ts';
import { importBaseline, type Provenance } from '../core/baseline/import.ts';
import { type BaselineFolder, readBaselineFolder } from './baseline-folder.ts';
import { type Written, writePublication } from './write.ts';

export interface ImportOptions {
  readonly out: string;
  readonly owner: string;
  readonly release?: string;
  readonly commit?: string;
  readonly tests?: readonly string[];
}

/** Writes requirements from a copy of the OpenSSF Baseline as a Gemara ControlCatalog and Policy. */
export async function importRequirements(
  path: string,
  ids: readonly string[],
  options: ImportOptions,
): Promise<Written> {
  const baseline = await readBaselineFolder(path);
  const choice = { ...options, ids: ids.map((id) => id.toUpperCase().replace(/^(OSPS-)?/, 'OSPS-')) };
  const { notes, ...publication } = importBaseline(baseline.catalog, await readProvenance(baseline, options), choice);
  return { files: await writePublication(options.out, publication), notes };
}

/** A clone of upstream says where its files come from. For any other copy, the user does. */
async function readProvenance({ folder, files }: BaselineFolder, stated: ImportOptions): Promise<Provenance> {
  const git = (...args: string[]): Promise<string | null> =>
    runForOutput('git', args, { cwd: folder, env: process.env });
  if (stated.commit !== undefined && !Sha.safeParse(stated.commit).success)
    throw new HeadlockError('--commit is not a full commit id.', 'Write all 40 lower-case hex digits.');
  if (!/[/:]security-baseline(\.git)?\/?\s/.test((await git('remote', '--verbose')) ?? '')) {
    if (stated.commit && stated.release) return { commit: stated.commit, release: stated.release, files };
    throw new HeadlockError(
      `${folder} is not in a clone of ossf/security-baseline, so nothing says where its files come from.`,
      'Give --release and --commit, or name a clone.',
    );
  }
  const commit = stated.commit ?? (await git('rev-parse', 'HEAD'))?.trim() ?? 'HEAD';
  for (const { file, text } of files) {
    if ((await git('cat-file', 'blob', `${commit}:./${file}`)) !== text)
      throw new HeadlockError(
        `${file} is not as it is at ${commit}.`,
        'Check that commit out afresh, with core.autocrlf off.',
      );
  }
  const release = stated.release ?? (await git('describe', '--tags', '--exact-match', commit))?.trim() ?? 'unreleased';
  return { commit, release, files };
}
