// `updateRefs` is GitHub's only delete that takes an expected commit.
import * as z from 'zod';
import { type BranchAt, type BranchRemover, inBatches } from '../branches.ts';
import { once } from '../collecting.ts';
import type { Connection } from '../forge.ts';
import { parseJson } from '../http/client.ts';
import { answerTo, isBusy, type WriteAnswer } from '../writer.ts';
import { at, Envelope, type GitHubApi, isRateLimit, openApi, take } from './api.ts';
import { repositoryQuery } from './queries.ts';

/** The mutations of a request run one after another, within ten seconds in all. */
const BATCH = 10;

export function openRemover(connection: Connection): BranchRemover {
  const api = openApi(connection);
  const repositoryId = once(async () =>
    take(z.string(), at(await api.query(repositoryQuery('', 'id'), api.repository), 'repository', 'id')),
  );
  return async (branches) => {
    const answers: WriteAnswer[] = [];
    for (const batch of inBatches(branches, BATCH)) {
      const last = answers.at(-1);
      const isLimited = last !== undefined && isBusy(last);
      answers.push(...(isLimited ? batch.map(() => last) : await remove(api, await repositoryId(), batch)));
    }
    return answers;
  };
}

/** A mutation for each, so that one branch that moved does not keep the others. */
async function remove(
  { http, graphqlPath }: GitHubApi,
  id: string,
  branches: readonly BranchAt[],
): Promise<WriteAnswer[]> {
  const inputs = branches.map(({ name, tip }) => ({
    repositoryId: id,
    refUpdates: [{ name: `refs/heads/${name}`, beforeOid: tip, afterOid: '0'.repeat(tip.length) }],
  }));
  const query = `mutation(${inputs.map((_input, n) => `$d${n}: UpdateRefsInput!`).join(', ')}) {
    ${inputs.map((_input, n) => `d${n}: updateRefs(input: $d${n}) { clientMutationId }`).join(' ')} }`;
  const variables = Object.fromEntries(inputs.map((input, n) => [`d${n}`, input]));

  let envelope: z.infer<typeof Envelope> = { errors: [] };
  const sent = await answerTo(async () => {
    const answer = await http.write('POST', graphqlPath, { query, variables });
    envelope = parseJson(answer, Envelope);
    if (!envelope.data && envelope.errors.some(isRateLimit)) throw http.rateLimited(answer);
    return null;
  });

  return branches.map((_branch, n): WriteAnswer => {
    if (sent.status !== 'done' || at(envelope.data, `d${n}`)) return sent;
    const error = envelope.errors.find(({ path }) => path?.[0] === `d${n}`) ?? envelope.errors[0];
    const isRefusal = /^(UNPROCESSABLE|FORBIDDEN|NOT_FOUND)/.test(error?.type ?? '');
    const reason = `GitHub reported: ${http.quote(error?.message ?? 'nothing').replace(/\.$/, '')}.`;
    return isRefusal ? { status: 'refused', kind: 'other', reason } : { status: 'unclear', reason };
  });
}
