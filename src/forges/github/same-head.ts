// A status belongs to a commit, so every open pull request at the same head shows it.
import * as z from 'zod';
import { Sha } from '../../core/evidence/sha.ts';
import { unusableAnswer } from '../http/error.ts';
import { at, take } from './api.ts';
import { fetchAllNodes } from './lists.ts';
import { Oid, type Pull } from './pull.ts';
import { groupBranches } from './queries.ts';
import { repositoryField } from './selecting.ts';

const Listed = z.object({ number: z.int(), headRefOid: Sha });
const Associated = Listed.extend({ state: z.string(), repository: z.object({ id: z.string() }) });
const GroupBranch = z.object({ name: z.string(), target: Oid });
const Home = z.object({ id: z.string(), pullRequests: z.object({ nodes: z.array(Listed) }) });

/** `repository` holds its HOME_FIELDS. */
export async function fetchSameHeadPulls(pull: Pull, repository: unknown): Promise<number[]> {
  const home = take(Home, { id: at(repository, 'id'), pullRequests: at(repository, 'pullRequests') });
  await expectNoGroup(pull, at(repository, 'refs'));
  const associated = [
    pull.field('ofBranch', 'associatedPullRequests', 'nodes'),
    at(await pull.headCommit(), 'associatedPullRequests', 'nodes'),
  ]
    .flatMap((nodes) => take(z.array(Associated).nullable(), nodes) ?? [])
    .filter(({ state, repository: { id } }) => state === 'OPEN' && id === home.id);
  return [...home.pullRequests.nodes, ...associated]
    .filter(({ headRefOid }) => headRefOid === pull.change.head)
    .map(({ number }) => number);
}

/** A merge group's commit shows the status of any pull request opened at it, under whatever rules its base has. */
async function expectNoGroup({ api, change }: Pull, firstPage: unknown): Promise<void> {
  const groups = await fetchAllNodes('merge groups', GroupBranch, firstPage, async (page, attempt) =>
    at(await api.select(repositoryField(api.repository, groupBranches(page)), attempt), 'refs'),
  );
  const group = groups.find(({ target }) => target.oid === change.head);
  if (group) throw unusableAnswer(`The head is a merge group's commit, on the branch gh-readonly-queue/${group.name}`);
}
