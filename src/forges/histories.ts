import type { ForgeName } from '../core/evidence/evidence.ts';
import type { Connection } from './forge.ts';
import type { MergeHistory } from './history.ts';

const HISTORIES: Readonly<Record<ForgeName, () => Promise<{ openHistory: (connection: Connection) => MergeHistory }>>> =
  {
    github: () => import('./github/history/index.ts'),
    gitlab: () => import('./gitlab/history/index.ts'),
    gitea: () => import('./gitea/history/index.ts'),
  };

export async function connectHistory(connection: Connection): Promise<MergeHistory> {
  return (await HISTORIES[connection.site.forge]()).openHistory(connection);
}
