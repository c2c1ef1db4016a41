// After a push, Gitea checks in the background whether each affected pull request still merges. Its API shows
// "still checking" and "conflicts" alike, so this watches its database, and only reads it.
import { setTimeout as sleep } from 'node:timers/promises';
import Database from 'libsql';
import type { Api } from './api.ts';
import { until } from './wait.ts';

const CHECKING = 1;
/** How long to look out for a check's start, in case it came and went unseen. */
const LOOKOUT = 5000;
/** A check that takes longer may have been dropped. Gitea queues it again when the pull request is viewed. */
const OVERDUE = 5000;

export type Rechecks = ReturnType<typeof watchRechecks>;

export function watchRechecks(file: string, api: Api) {
  const database = new Database(file);
  database.exec('PRAGMA query_only = true; PRAGMA busy_timeout = 20000');
  const open = database.prepare(`
    SELECT pull.id, pull.status, pull.base_branch AS base, pull.head_branch AS branch,
      '/repos/' || repository.owner_name || '/' || repository.name || '/pulls/' || issue."index" AS path
    FROM pull_request pull JOIN issue ON issue.id = pull.issue_id JOIN repository ON repository.id = pull.base_repo_id
    WHERE pull.base_repo_id = ? AND NOT issue.is_closed`);

  async function settle(affected: () => any[]) {
    let waitingSince = Date.now();
    await until('mergeability', async () => {
      const checking = affected().filter((pull) => pull.status === CHECKING);
      if (Date.now() - waitingSince > OVERDUE) {
        for (const { path } of checking) await api('owner', 'GET', path);
        waitingSince = Date.now();
      }
      return checking.length === 0;
    });
  }

  return {
    close: () => database.close(),
    /** Runs what moves or protects `branch`, and waits for the checks that this sets off. */
    async after<T>(repoId: number, branch: string, move: () => Promise<T>): Promise<T> {
      const affected = () => (open.all(repoId) as any[]).filter((pull) => [pull.base, pull.branch].includes(branch));
      const started = new Set();
      const look = () => affected().forEach((pull) => pull.status === CHECKING && started.add(pull.id));
      const watcher = setInterval(look, 10);
      try {
        const result = await move();
        const deadline = Date.now() + LOOKOUT;
        while (Date.now() < deadline && affected().some((pull) => !started.has(pull.id))) await sleep(10);
        await settle(affected);
        return result;
      } finally {
        clearInterval(watcher);
      }
    },
  };
}
