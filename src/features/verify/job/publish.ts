import { mkdir, rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { HeadlockError, messageOf } from '../../../core/errors.ts';
import { VERIFY_RESULT, type VerifyResult } from '../core/verification/result.ts';
import { writeUserFile } from '../../../system/files.ts';
import { isWithin } from '../../../system/workspace.ts';
import { envelopeText, signStatement } from '../../../store/signing/envelope.ts';
import { commitSubjects } from '../../../store/signing/statement.ts';
import { loadSigningKey } from '../../../store/ledger-keys.ts';
import { folderNamed, realPathOf, type VerifyRequest } from './request.ts';
import { verify } from './index.ts';

const FILES = { result: 'result.json', comment: 'comment.md', signed: 'result.dsse.json' };

export interface PublishRequest extends VerifyRequest {
  readonly out: string;
  /** A private key, as a path or as PEM text. Without it, HEADLOCK_SIGNING_KEY. */
  readonly key?: string | undefined;
}

/** Verifies, and writes the result, its comment preview and its signature to a folder. Posts nothing. */
export async function verifyToFolder(
  request: PublishRequest,
  env: NodeJS.ProcessEnv,
  renderComment: (result: VerifyResult) => string,
): Promise<{ result: VerifyResult; written: string[] }> {
  await clearResults(request);
  const key = await loadSigningKey(env, request.key);
  if (request.key !== undefined && folderNamed(request.head, request.repo))
    throw new HeadlockError(
      'Only the result for a commit can be signed, and the head is a folder.',
      'Give the head as a git revision, or leave out --key.',
    );
  const result = await verify(request);

  const files = { [FILES.result]: `${JSON.stringify(result, null, 2)}\n`, [FILES.comment]: renderComment(result) };
  const { kind, commit } = result.head;
  if (key && kind === 'revision' && commit) {
    const envelope = envelopeText(signStatement(VERIFY_RESULT, commitSubjects('head', commit), result, key));
    files[FILES.signed] = envelope;
    // Hidden from readers, and found by the `verified` rule once the comment is posted.
    files[FILES.comment] += `\n<!-- ${envelope.trim()} -->\n`;
  }
  for (const [name, content] of Object.entries(files)) await writeUserFile(join(request.out, name), content);
  return { result, written: Object.keys(files).map((name) => join(request.out, name)) };
}

/** Comes first, so that a call that fails leaves no earlier pass behind. */
async function clearResults({ base, head, repo, out }: PublishRequest): Promise<void> {
  const folders = [base, head].flatMap((name) => folderNamed(name, repo) ?? []);
  if (folders.some((folder) => isWithin(folder, realPathOf(resolve(out)))))
    throw new HeadlockError(`--out ${out} is inside a folder that is being verified.`, 'Name a folder outside it.');
  try {
    await mkdir(out, { recursive: true });
    for (const name of Object.values(FILES)) await rm(join(out, name), { force: true });
  } catch (error) {
    throw new HeadlockError(`Cannot write to ${out}: ${messageOf(error)}.`, 'Name a folder that you can write to.');
  }
}
