// After a head or base moves, GitHub looks for conflicts only once somebody asks, and answers UNKNOWN meanwhile.
import * as z from 'zod';
import type { Facts } from '../../core/evidence/evidence.ts';
import { retry } from '../../system/retry.ts';
import { observe, once } from '../collecting.ts';
import { at, type GitHubApi, take } from './api.ts';
import type { Pull } from './pull.ts';
import { repositoryField } from './selecting.ts';

const PAUSES_MS = [500, 1000, 2000, 3000];
const MERGEABILITY = { MERGEABLE: 'clean', CONFLICTING: 'conflict', UNKNOWN: 'computing' } as const;
const Mergeable = z.enum(['MERGEABLE', 'CONFLICTING', 'UNKNOWN']);
const Answer = z.object({ number: z.int(), mergeable: Mergeable, headRefOid: z.string(), baseRefName: z.string() });
type Answer = z.infer<typeof Answer>;

export type Mergeability = (pull: Pull) => Promise<Facts['mergeability']>;

/** `nodes` are the pull requests of one answer. Those that are still being computed share one wait. */
export function openMergeability(api: GitHubApi, nodes: readonly unknown[]): Mergeability {
  const later = once(() => awaitComputed(api, nodes.filter(isComputing).map(numberOf)));
  return async (pull) => {
    if (!isComputing(pull.field())) return MERGEABILITY[take(Mergeable, pull.field('mergeable'))];
    const { number, head, base } = pull.change;
    const answer = (await later()).get(number);
    return answer?.headRefOid === head && answer.baseRefName === base ? MERGEABILITY[answer.mergeable] : 'computing';
  };
}

/** One that is closed or merged stays UNKNOWN. */
function isComputing(node: unknown): boolean {
  return at(node, 'mergeable') === 'UNKNOWN' && at(node, 'state') === 'OPEN';
}

function numberOf(node: unknown): number {
  return take(z.int(), at(node, 'number'));
}

async function awaitComputed(api: GitHubApi, numbers: readonly number[]): Promise<ReadonlyMap<number, Answer>> {
  const computed = new Map<number, Answer>();
  const fields = Object.keys(Answer.shape).join(' ');
  const field = repositoryField(
    api.repository,
    numbers.map((each) => `p${each}: pullRequest(number: ${each}) { ${fields} }`).join(' '),
  );
  async function ask(): Promise<void> {
    const answers = take(z.record(z.string(), Answer), await api.select(field));
    for (const answer of Object.values(answers))
      if (answer.mergeable !== 'UNKNOWN') computed.set(answer.number, answer);
  }
  // If asking again fails, the first answer is used.
  await observe(() => retry(ask, { pauses: PAUSES_MS, until: () => computed.size === numbers.length }));
  return computed;
}
