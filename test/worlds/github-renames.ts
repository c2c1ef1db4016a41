// After a rename or a transfer, GitHub finds the repository under its former name until another takes that name.
import type { Repo, Site } from './github/state.ts';

const formerNames = new WeakMap<Repo, string[]>();

export function renameRepo(repo: Repo, fullName: string) {
  const { site } = repo;
  const former = `${repo.owner}/${repo.name}`;
  const [owner, name] = fullName.split('/');
  formerNames.set(repo, [...(formerNames.get(repo) ?? []), former]);
  site.repos.delete(former);
  site.repos.set(fullName, Object.assign(repo, { owner, name, url: `${site.url}/${fullName}` }));
}

export function formerlyNamed(site: Site, fullName: string): Repo | undefined {
  return [...site.repos.values()].find((repo) => formerNames.get(repo)?.includes(fullName.toLowerCase()));
}
