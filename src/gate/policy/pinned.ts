import { mkdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { sha256 } from '../../core/digest.ts';
import { HeadlockError } from '../../core/errors.ts';
import { observed, type Part } from '../../core/evidence/part.ts';
import type { Pin } from '../../core/policy/schema.ts';
import { observe } from '../../forges/collecting.ts';
import type { Reader } from '../../forges/forge.ts';
import { replaceFile } from '../../system/files.ts';
import { cacheFolder } from '../../system/folders.ts';

export type PinReader = Pick<Reader, 'readFile'> & { readonly site: { readonly baseUrl: string } };

/** The text that a pin names: from the cache if its digest is right, else from the forge. */
export async function readPinned(reader: PinReader, pin: Pin): Promise<Part<string>> {
  // The name covers the whole pin, so that a wrong commit or path holds with a warm cache as it does with a cold one.
  const folder = join(cacheFolder(), 'pins');
  const file = join(
    folder,
    `${pin.sha256}-${sha256(JSON.stringify([reader.site.baseUrl, pin.repo, pin.path, pin.commit])).slice(0, 32)}`,
  );
  const cached = await readFile(file, 'utf8').catch(() => null);
  if (cached !== null && sha256(cached) === pin.sha256) return observed(cached);

  const fetched = await observe(() => fetchPinned(reader, pin));
  // A cache that cannot be written costs a request next time, and nothing else.
  if (fetched.observed && sha256(fetched.value) === pin.sha256)
    await store(folder, file, fetched.value).catch(() => {});
  return fetched;
}

export async function fetchPinned(reader: PinReader, { repo, path, commit }: Omit<Pin, 'sha256'>): Promise<string> {
  const text = await reader.readFile(repo, path, commit);
  if (text === null)
    throw new HeadlockError(`There is no ${path} in ${repo} at ${commit}.`, 'Correct the path or the commit.');
  return text;
}

async function store(folder: string, file: string, text: string): Promise<void> {
  await mkdir(folder, { recursive: true, mode: 0o700 });
  await replaceFile(file, text, 0o600);
}
