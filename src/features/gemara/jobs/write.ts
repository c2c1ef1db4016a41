import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { readYaml } from '../../../core/document/yaml.ts';
import { HeadlockError, messageOf } from '../../../core/errors.ts';
import type { PinnedText } from '../../../core/policy/base-policies.ts';
import { HEADLOCK } from '../core/carried.ts';
import { readCatalogs } from '../core/read/catalogs.ts';
import { asNativePolicy } from '../core/read/base-policy.ts';
import type { GemaraPublication } from '../core/write/publish.ts';
import { gemaraYaml } from '../core/write/yaml.ts';
import { writeUserFile } from '../../../system/files.ts';
import { readIfPresent } from './find-catalogs.ts';
import { lintBasePolicy } from '../../../gate/policy/lint.ts';

export interface Written {
  readonly files: readonly string[];
  readonly notes: readonly string[];
}

const HEADER = `# Written by ${HEADLOCK.name}. The next export or import to this folder replaces it.`;

/** Writes catalog.yaml and policy.yaml, once they have been read back as a base policy is. Gives their paths. */
export async function writePublication(folder: string, publication: GemaraPublication): Promise<string[]> {
  const fileOf = (part: keyof GemaraPublication): PinnedText => ({
    name: join(folder, `${part}.yaml`),
    text: `${HEADER}\n${gemaraYaml(publication[part])}`,
  });
  const [catalog, policy] = [fileOf('catalog'), fileOf('policy')];
  await lintBasePolicy(asNativePolicy(readYaml(policy.text, policy.name), readCatalogs([catalog])));
  for (const { name } of [catalog, policy]) {
    if ((await readIfPresent(name))?.startsWith(HEADER) === false)
      throw new HeadlockError(`${name} exists, and Headlock did not write it.`, 'Name another folder with --out.');
  }
  await mkdir(folder, { recursive: true }).catch((error: unknown) => {
    throw new HeadlockError(`Cannot create ${folder}: ${messageOf(error)}.`, 'Name another folder with --out.');
  });
  for (const { name, text } of [catalog, policy]) await writeUserFile(name, text);
  return [catalog.name, policy.name];
}
