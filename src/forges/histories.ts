import type { ForgeName } from '../core/evidence/evidence.ts';
import type { Connection } from './forge.ts';
import type { History } from './history.ts';

const HISTORIES: Readonly<Record<ForgeName, () => Promise<{ openHistory: (connection: Connection) => History }>>> = {
  github: () => import('./github/history/index.ts'),
  gitlab: () => import('./gitlab/history/index.ts'),
  gitea: () => import('./gitea/history/index.ts'),
};

export async function connectHistory(connection: Connection): Promise<History> {
  return (await HISTORIES[connection.site.forge]()).openHistory(connection);
}
