import type { Account, Commit, Team } from './evidence.ts';
import { NOT_COLLECTED, observed, type Part } from './part.ts';

export function sameLogin(a: string, b: string): boolean {
  return a.toLowerCase() === b.toLowerCase();
}

/** Neither a bot nor one of the policy's agents, whose logins are in lower case. */
export function isPerson({ login, bot }: Account, agents: ReadonlyMap<string, unknown>): boolean {
  return !bot && !agents.has(login.toLowerCase());
}

/** The commits that make someone an author: all but the merges of the base that left the patch as it was. */
export function authoredCommits(commits: readonly Commit[]): Commit[] {
  return commits.filter(({ cleanBaseMerge }) => !cleanBaseMerge);
}

export function isTeam(name: string): boolean {
  return name.startsWith('@') && name.includes('/');
}

/** The lower-case logins that a name stands for: a login, `@login` or `@org/team`. */
export function membersOf(name: string, teams: Part<readonly Team[]>): Part<readonly string[]> {
  const lowerCase = name.toLowerCase();
  // GitLab's top-level groups are written as `@group`, so a collected team wins over a login.
  const members = teams.observed ? teams.value.find((team) => team.name === lowerCase)?.members : undefined;
  if (members) return members.observed ? observed(members.value.map((login) => login.toLowerCase())) : members;
  if (!isTeam(name)) return observed([lowerCase.replace(/^@/, '')]);
  return teams.observed ? NOT_COLLECTED : teams;
}
