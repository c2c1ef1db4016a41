import type { ForgeName } from '../core/evidence/evidence.ts';
import type { Connection } from './forge.ts';
import type { RepoSettings } from './settings.ts';

const SURVEYS: Readonly<
  Record<ForgeName, () => Promise<{ openSettings: (connection: Connection) => Promise<RepoSettings> }>>
> = {
  github: () => import('./github/settings.ts'),
  gitlab: () => import('./gitlab/settings.ts'),
  gitea: () => import('./gitea/settings.ts'),
};

/** Throws ForgeError if the repository cannot be read at all. */
export async function connectSettings(connection: Connection): Promise<RepoSettings> {
  return (await SURVEYS[connection.site.forge]()).openSettings(connection);
}
