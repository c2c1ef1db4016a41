import pLimit from 'p-limit';
import { early } from '../../forges/collecting.ts';
import type { OpenChange, Reader } from '../../forges/forge.ts';
import { remembering } from '../../forges/remembering.ts';
import type { Environment } from '../../forges/site.ts';
import type { ListedPull } from '../../forges/summary.ts';
import { judgeChange, type LiveJudgement } from '../check/index.ts';

/** Pull requests that are judged side by side share their further queries. */
const JUDGED_AT_ONCE = 10;
const TAKEN_AT_ONCE = 4;

/** Judges the pull requests from batched reads. `take` gets each judgement while it is made, and so its failure too. */
export async function judgeOpenChanges(
  reader: Reader,
  env: Environment,
  pulls: readonly ListedPull[],
  take: (open: OpenChange, judging: Promise<LiveJudgement>) => Promise<void>,
): Promise<void> {
  if (pulls.length === 0) return;
  const readFile: Reader['readFile'] = remembering((repo, path, commit) => reader.readFile(repo, path, commit));
  const [judging, taking] = [pLimit(JUDGED_AT_ONCE), pLimit(TAKEN_AT_ONCE)];
  try {
    for await (const batch of reader.openChanges(pulls))
      await judging.map(batch, (open) => {
        const judgement = early(() =>
          judgeChange({ ...reader, readFile, readChange: () => open.read() }, open.number, { env }),
        );
        return taking(() => take(open, judgement()));
      });
  } finally {
    judging.clearQueue();
    taking.clearQueue();
  }
}
