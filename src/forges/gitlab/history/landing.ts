// Whether a merge landed the merge request's own diff.
import { haveSameEffect } from '../../../core/audit/effect.ts';
import type { Landing } from '../../history.ts';
import { unusableAnswer } from '../../http/error.ts';
import type { GitLabApi } from '../api.ts';
import { type Compared, compare, unshownChanges } from '../comparison.ts';

export async function hasLandedIntact(
  api: GitLabApi,
  head: string,
  { onto, commits: [top] }: Landing,
): Promise<boolean> {
  if (top.sha === head) return true;
  const [judged, landed] = await Promise.all([compare(api, onto, head), compare(api, onto, top.sha)]);
  if (!haveSameEffect(asGitDiff(judged), asGitDiff(landed))) return false;

  const [file] = await unshownChanges(api, landed, head, top.sha);
  // A text may differ only by what the base brought. A binary file is never combined.
  if (file?.diff === '')
    throw unusableAnswer(`GitLab withholds the diff of ${file.new_path}, which is not as the head has it`);
  return file === undefined;
}

function asGitDiff(diffs: readonly Compared[]): string {
  const files = diffs.map(({ old_path, new_path, a_mode, b_mode, diff }) => {
    const names = `a/${encodeURIComponent(old_path)} b/${encodeURIComponent(new_path)}`;
    const modes = `old mode ${a_mode.padStart(6, '0')}\nnew mode ${b_mode.padStart(6, '0')}`;
    return `diff --git ${names}\n${modes}\n${diff.startsWith('@@') ? diff : ''}`;
  });
  return files.join('');
}
