import { readFileSync, statSync } from 'node:fs';
import { HeadlockError, messageOf } from '../../../core/errors.ts';
import { truncated } from '../../../core/text/phrases.ts';
import { runGit } from '../../../system/git.ts';
import type { Workspace } from '../../../system/workspace.ts';
import type { CalibrationProblem } from './result.ts';
import { git } from './source.ts';

const MAX_PATCH_BYTES = 16 * 1024 * 1024;
const MAX_COPIES = 100;
const REDO = 'Make it again with `git diff` on the frozen revision.';

/** git would strip the leading slash and carry on, which is not what such a patch asks for. */
const ABSOLUTE_PATH = /^(--- "?\/(?!dev\/null\s).*\r?\n\+\+\+ |--- .*\r?\n\+\+\+ "?\/(?!dev\/null\s))/m;
const LINK_MODE = /^:(1[26]0000|\d+ 1[26]0000) /;

/** A patch that cannot be read is a mistake in the file. One that is refused is a result. */
export function readPatch(path: string, maxBytes = MAX_PATCH_BYTES): Buffer | CalibrationProblem {
  const limit = Math.min(maxBytes, MAX_PATCH_BYTES);
  try {
    const stats = statSync(path);
    if (!stats.isFile()) throw new Error('it is not a regular file');
    if (stats.size <= limit) return readFileSync(path);
    const message = `The patch has ${stats.size} bytes, and the limit is ${limit}.`;
    return { code: 'patch-too-large', message, next: 'Use a smaller patch.' };
  } catch (error) {
    throw new HeadlockError(`Cannot read the patch ${path}: ${messageOf(error)}.`, 'Check the path.');
  }
}

/** Applies the whole patch to a checkout and its index. Gives the changed paths, or why it was refused. */
export async function applyPatch(
  workspace: Workspace,
  root: string,
  patch: Buffer,
): Promise<string[] | CalibrationProblem> {
  // One character a byte, so that a source in any encoding keeps its bytes.
  const text = patch.toString('latin1').replace(/^\xef\xbb\xbf/, '');
  const refusal = screen(text);
  if (refusal) return refusal;
  const input = Buffer.from(text.endsWith('\n') ? text : `${text}\n`, 'latin1');
  const args = ['apply', '--index', '--whitespace=nowarn', '-'];
  const { ending, exitCode, stderr } = await runGit(workspace, root, args, { input });
  if (exitCode !== 0) return whyNotApplied(stderr.toString().trim() || ending, text);
  // git writes a file that has a folder's mode, and then drops it from the index, where no scope would see it.
  const [unlisted] = (await git(workspace, root, ['ls-files', '--others', '-z'])).split('\0');
  if (unlisted) return leavesCheckout(`${unlisted} does not have the mode of a file`);
  const changes = await changesIn(workspace, root);
  if (changes.length === 0) return { code: 'patch-empty', message: 'The patch changes nothing.', next: REDO };
  const link = changes.find(({ isLink }) => isLink);
  return link ? leavesCheckout(`${link.path} is a symbolic link or a submodule`) : changes.map(({ path }) => path);
}

/** What the index holds that the checked-out commit does not; or what differs between two commits. */
export async function changesIn(
  workspace: Workspace,
  root: string,
  between: readonly string[] = ['--cached', 'HEAD'],
): Promise<{ path: string; isLink: boolean }[]> {
  const args = ['diff', '--raw', '-z', '--no-renames', '--no-relative', '--ignore-submodules=none', ...between, '--'];
  const raw = await git(workspace, root, args);
  return [...raw.matchAll(/(:[^\0]*)\0([^\0]*)\0/g)].map(([, modes = '', path = '']) => ({
    path,
    isLink: LINK_MODE.test(modes),
  }));
}

function screen(text: string): CalibrationProblem | null {
  if (text.trim() === '') return { code: 'patch-empty', message: 'The patch is empty.', next: REDO };
  // A patch is never decoded, so git's own mark of a binary file tells.
  if (text.includes('\0'))
    return { code: 'patch-not-text', message: 'The patch is UTF-16 or binary.', next: 'Save it as UTF-8.' };
  // Either can write far more than the patch's own size.
  if (/^GIT binary patch/m.test(text))
    return { code: 'patch-not-text', message: 'The patch holds a binary file.', next: 'Leave that file out.' };
  if (text.split('\ncopy from ').length > MAX_COPIES + 1)
    return { code: 'patch-too-large', message: `The patch copies over ${MAX_COPIES} files.`, next: REDO };
  return ABSOLUTE_PATH.test(text) ? leavesCheckout('it names an absolute path') : null;
}

function whyNotApplied(complaint: string, text: string): CalibrationProblem {
  const said = truncated(complaint.replace(/^(error|fatal): /gm, '').replaceAll('\n', '; '), 300);
  if (/invalid path|beyond a symbolic link/.test(complaint) || /^(---|\+\+\+|rename \w+) (.*\/)?\.\.\//m.test(text))
    return leavesCheckout(said);
  const hasCrlf = /^(\+\+\+|@@) .*\r\n/m.test(text);
  return {
    code: 'patch-does-not-apply',
    message: `The patch does not apply: ${said}.`,
    next: hasCrlf ? 'The patch was saved with CRLF line endings. Save it as git wrote it.' : REDO,
  };
}

function leavesCheckout(how: string): CalibrationProblem {
  return {
    code: 'patch-leaves-checkout',
    message: `The patch reaches outside the checkout: ${how}.`,
    next: 'Change only plain files of the source, by paths from its root.',
  };
}
