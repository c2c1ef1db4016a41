import { expect, test } from 'vitest';
import { generateKeyPair } from '../../src/store/signing/keys.ts';
import { describeVerifiedContract } from '../contract/verified.ts';
import { MEMORY } from '../memory/run.ts';
import { folderOf, git } from '../sandbox/folders.ts';
import { expectVerdict, policyText } from '../support/judging.ts';
import { verify } from '../verify/run.ts';
import { startGitea } from '../worlds/gitea/index.ts';

describeVerifiedContract('Gitea', startGitea);

test("the memory verifier's own comment holds a broken link, and allows the mended head", async ({
  onTestFinished,
}) => {
  const forge = await startGitea();
  onTestFinished(() => forge.stop());
  const [world, repo, { publicPem, privatePem }] = [await forge.world(), folderOf({}), generateKeyPair()];
  const base = await world.commit({ 'memory/a.md': 'A note.\n' });
  const change = await world.open({ 'memory/b.md': 'See [[gone]].\n' });
  git(repo, 'init');

  async function verifyAndPost() {
    const login = `http.extraHeader=Authorization: token ${world.env.GITEA_TOKEN}`;
    git(repo, '-c', login, 'fetch', `${world.repoUrl}.git`, change.branch);
    const policy = { path: 'memory', steps: [{ args: ['{snapshot}', '--base', '{base}', '--json'], output: 'json' }] };
    const call = { repo, base, head: change.head, policy, verifier: MEMORY };
    const { result, read } = await verify(call, { env: { HEADLOCK_SIGNING_KEY: privatePem } });
    await change.comment('ci', read('comment.md'));
    return { 'policy-sha256': result.policy.sha256, 'verifier-sha256': result.verifier.sha256 };
  }

  const verified = { keys: publicPem, ...(await verifyAndPost()) };
  await world.commit({ '.headlock.yml': policyText([{ id: 'memory', verified }]) });
  await expectVerdict(world, change, 'hold', 'verify-denied');
  await change.push({ 'memory/b.md': 'See [[a]].\n' });
  await verifyAndPost();
  expect((await expectVerdict(world, change, 'allow')).head).toBe(change.head);
});
