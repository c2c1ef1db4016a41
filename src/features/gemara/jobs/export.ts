import { basename } from 'node:path';
import { HeadlockError } from '../../../core/errors.ts';
import { readPolicyDocument } from '../../../core/policy/layer.ts';
import { exportPolicy, type WrittenPolicy } from '../core/write/export.ts';
import { looksLikeGemara } from '../core/recognize.ts';
import { readUserFile } from '../../../system/files.ts';
import { lintBasePolicy } from '../../../gate/policy/lint.ts';
import { type Written, writePublication } from './write.ts';

export interface ExportOptions {
  readonly out: string;
  readonly id: string;
  readonly owner: string;
}

/**
 * Writes a native policy or base policy as a Gemara ControlCatalog and Policy. Offline: its own base policies stay
 * pinned.
 */
export async function exportFile(path: string, { out, id, owner }: ExportOptions): Promise<Written> {
  if (!/^\w[\w.-]{0,99}$/.test(id))
    throw new HeadlockError('--id is not a usable id.', 'Use letters, digits, "-", "_" and ".".');
  const text = await readUserFile(path, 1);
  const document = readPolicyDocument(text, path);
  if (looksLikeGemara(document)) throw new HeadlockError(`${path} is Gemara already.`, 'Name a native policy.');
  await lintBasePolicy(document);
  const written = document.data as WrittenPolicy;
  const files = await writePublication(out, exportPolicy({ name: basename(path), text }, written, { id, owner }));
  const local = ['mode', 'grants', 'waivers'].filter((key) => key in written);
  return {
    files,
    notes:
      local.length > 0
        ? [`As a base policy the file brings no ${local.join(' or ')}. They count only under --policy.`]
        : [],
  };
}
