import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { randomFrom } from '../../bench/measure.ts';
import { describeQueueContract, queueWorld } from '../queue/contract.ts';
import { simulatedQueue } from '../queue/simulation.ts';
import { writerIn } from '../support/merging.ts';
import { startGitea } from '../worlds/gitea/index.ts';

describeQueueContract('Gitea', startGitea);

/** QUEUE_DRAW=50,2,7 lands 50 pull requests of which 2 are bad, placed by the seed 7. */
const [count, bad, seed] = (process.env.QUEUE_DRAW ?? '6,1,1').split(',').map(Number);

describe('a draw on Gitea', () => {
  let gitea;
  beforeAll(async () => void (gitea = await startGitea()));
  afterAll(() => gitea.stop());

  test(`${count} pull requests with ${bad} bad cost what the simulation says`, { timeout: 1_800_000 }, async () => {
    const random = randomFrom(seed * 7919);
    const broken = new Set<number>();
    while (broken.size < bad) broken.add(1 + Math.floor(random() * count));
    const names = Array.from({ length: count }, (_, index) => `${broken.has(index + 1) ? 'bad' : 'good'}-${index + 1}`);
    const { world, ci, states } = await queueWorld(gitea, names);
    const writer = writerIn(world);
    const isLanding = ({ outcome }) => ['mergeability-pending', 'merge-busy'].includes(outcome.code);
    await ci.settle(async () => {
      while ((await writer.sweep()).changes.some(isLanding));
    });

    const { rounds, runs } = simulatedQueue(count, {
      isBroken: (tree) => tree.some((head) => broken.has(Number(head))),
    }).settle();
    console.log(
      `Bad: ${[...broken].join(', ')}. Gitea: ${ci.rounds} rounds, ${ci.runs} runs. Simulated: ${rounds}, ${runs}.`,
    );
    expect(await states()).toEqual(names.map((name) => (name.startsWith('bad') ? 'open' : 'merged')));
    expect([ci.rounds, ci.runs, await ci.branches()]).toEqual([rounds, runs, []]);
    expect(ci.passed).toContain((await ci.main()).tree);
  });
});
