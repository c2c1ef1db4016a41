import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { HeadlockError } from '../../../core/errors.ts';
import { type BaselineFile, joinBaseline } from '../core/baseline/catalog.ts';
import type { ControlCatalog } from '../core/schemas/control-catalog.ts';
import { readUserFile } from '../../../system/files.ts';

const HEAD = 'metadata.yaml';

export interface BaselineFolder {
  readonly folder: string;
  /** Each by its name in the folder. */
  readonly files: readonly BaselineFile[];
  readonly catalog: ControlCatalog;
}

/** `path` is a copy of ossf/security-baseline, or its `baseline` folder. */
export async function readBaselineFolder(path: string): Promise<BaselineFolder> {
  const folder = [path, join(path, 'baseline')].find((each) => existsSync(join(each, HEAD)));
  const families = folder ? (await readdir(folder)).filter((name) => /^OSPS-\w+\.yaml$/.test(name)).toSorted() : [];
  if (!folder || families.length === 0) {
    throw new HeadlockError(
      `${path} is not a folder with the OpenSSF Baseline's ${HEAD} and OSPS-*.yaml.`,
      'Name a file, or a copy of github.com/ossf/security-baseline.',
    );
  }
  const read = async (file: string): Promise<BaselineFile> => ({
    file,
    text: await readUserFile(join(folder, file), 16),
  });
  const [head, rest] = await Promise.all([read(HEAD), Promise.all(families.map(read))]);
  const located = ({ file, text }: BaselineFile): BaselineFile => ({ file: join(folder, file), text });
  return { folder, files: [head, ...rest], catalog: joinBaseline(located(head), rest.map(located)) };
}
