import { expect, onTestFinished, test } from 'vitest';
import { readyChange } from '../support/judging.ts';
import { gist, grantingWorld, writerIn } from '../support/merging.ts';
import { startGitHub } from '../worlds/github/index.ts';

test('a change whose intent would fit in the ledger, but not its receipt, is not merged', async () => {
  const forge = await startGitHub();
  onTestFinished(() => forge.stop());
  const world = await grantingWorld(forge);
  const [change, writer] = [await readyChange(world), writerIn(world)];
  const result = await writer.merge(change, { session: 'x'.repeat(48 * 2 ** 20) });
  expect([gist(result), await change.state(), await writer.story()]).toEqual(['none merge-too-large', 'open', []]);
});
