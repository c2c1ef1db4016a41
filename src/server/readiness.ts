import type { Service } from './service.ts';
import { listRepos } from './store/repositories.ts';
import { listWriters } from './store/writers.ts';

export interface Readiness {
  readonly isReady: boolean;
  /** Anyone may ask, so it names no repository and quotes no error. */
  readonly text: string;
}

/** A gate that cannot read one repository, or cannot merge, is still ready: it must go on getting events. */
export async function checkReadiness({ store, health, settings, access, stopping }: Service): Promise<Readiness> {
  await health.probe();
  const [allRepos, allWriters] =
    (await health.attempt(() => Promise.all([listRepos(store), listWriters(store)]))) ?? [];
  const hosts = new Set(access.hosts.values());
  const repos = allRepos?.filter(({ repo }) => hosts.has(repo.site.baseUrl));
  const writers = allWriters?.filter(({ baseUrl }) => hosts.has(baseUrl)) ?? [];
  const isWriterRefused = writers.some(({ error }) => error !== null);
  const isReady = !stopping.aborted && health.isWritable() && (settings.gates || !isWriterRefused);
  const failing = repos?.filter(({ failingSince }) => failingSince).length;
  const lines = [
    stopping.aborted ? 'stopping' : isReady ? 'ready' : 'not ready',
    `store: ${health.isWritable() ? 'writable' : 'cannot be written'}`,
    `repositories: ${repos ? `${repos.length} served, ${failing} cannot be read` : 'unknown'}`,
    `writer: ${isWriterRefused ? 'credential does not work' : writers.length > 0 ? 'credential works' : 'not checked'}`,
  ];
  return { isReady, text: `${lines.join('\n')}\n` };
}
