import * as z from 'zod';
import type { Account, Review, Team } from '../../core/evidence/evidence.ts';
import { observed } from '../../core/evidence/part.ts';
import { isTeam } from '../../core/evidence/people.ts';
import type { Needs } from '../../core/policy/needs.ts';
import { ownersNamedIn } from '../../core/rules/approvals/codeowners.ts';
import { Instant } from '../../core/time.ts';
import { observe, fetchTeams } from '../collecting.ts';
import { onStatus } from '../http/error.ts';
import { type GitLabApi, readPaged } from './api.ts';

const DEVELOPER = 30;
const ROLES = new Map([
  ['developer', DEVELOPER],
  ['maintainer', 40],
  ['owner', 50],
]);

const Member = z.object({ id: z.int(), username: z.string(), state: z.string(), access_level: z.int() });

const DatedMember = Member.extend({ created_at: Instant.nullish() });

type Access = Pick<Review, 'canWrite' | 'canWriteSince'>;

/**
 * By account id. An account that GitLab does not list as a member has no entry. GitLab dates a membership, but not a
 * later change of its role.
 */
export async function readWriteAccess(
  api: GitLabApi,
  accounts: readonly Account[],
): Promise<ReadonlyMap<number | null, Access>> {
  const ids = [...new Set(accounts.flatMap(({ id }) => id ?? []))];
  if (ids.length === 0) return new Map();
  const path = `${api.repoPath}/members/all?${ids.map((id) => `user_ids%5B%5D=${id}`).join('&')}`;
  const members = await readPaged(api, 'members', path, DatedMember);
  return new Map(
    members.map(({ id, state, access_level, created_at }) => {
      const canWrite = state === 'active' && access_level >= DEVELOPER;
      return [id, { canWrite, ...(canWrite && created_at && { canWriteSince: created_at }) }];
    }),
  );
}

/** Direct members only, as for GitLab's own code owners: those of a parent group own nothing by that alone. */
async function groupMembers(api: GitLabApi, group: string): Promise<string[]> {
  const members = await readPaged(api, 'members', `/v4/groups/${encodeURIComponent(group.slice(1))}/members`, Member);
  return members.map(({ username }) => username);
}

/** Besides subgroups, CODEOWNERS can name a role, and a top-level group, which looks just like an account. */
export async function readTeams(
  api: GitLabApi,
  needs: Needs,
  codeowners: () => Promise<string | null>,
): Promise<Team[]> {
  const text = (needs.parts.has('codeowners') && (await codeowners())) || '';
  const bareNames = ownersNamedIn(text).filter((name) => !isTeam(name));
  const roles = [...new Set(text.toLowerCase().match(/(?<=\s)@@(developer|maintainer|owner)s?(?!\S)/g))];
  const teams = await Promise.all([
    fetchTeams(needs, codeowners, (group) => groupMembers(api, group)),
    ...bareNames.map((name) => groupIfAny(api, name)),
    ...roles.map(async (name) => [{ name, members: await observe(() => roleMembers(api, name)) }]),
  ]);
  return teams.flat();
}

async function groupIfAny(api: GitLabApi, name: string): Promise<Team[]> {
  const members = await observe(() => groupMembers(api, name).catch(onStatus([404], null)));
  if (!members.observed) return [{ name, members }];
  return members.value ? [{ name, members: observed(members.value) }] : [];
}

/** The project's direct members with exactly that role. */
async function roleMembers(api: GitLabApi, role: string): Promise<string[]> {
  const level = ROLES.get(role.replace(/^@@|s$/g, ''));
  const members = await readPaged(api, 'members', `${api.repoPath}/members`, Member);
  return members.filter(({ access_level }) => access_level === level).map(({ username }) => username);
}
