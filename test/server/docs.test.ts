import { expect, test } from 'vitest';
import { blocksOf, runBlocks } from '../support/docs.ts';
import { policy, SECRET } from './running.ts';
import { onGitHub } from './setting.ts';

const setUp = onGitHub();

// The page's commands run as typed, on a free port, until their log has the line in $AWAITED.
const UNTIL_LOGGED = `headlock() {
  log=$(mktemp -p .)
  sh -c 'exec headlock "$@"' - "$@" --port 0 >$log & server=$!
  while ! grep -qs "$AWAITED" tmp.* && kill -0 $server; do sleep 0.1; done
  kill $server; wait $server; cat $log
}`;

test.each([
  [0, 'published'],
  [1, 'Merged'],
])('the commands in block %i of docs/serve.md get as far as "%s"', async (index, AWAITED) => {
  const { env, writerEnv, repoUrl, open } = await setUp(policy('enforce'));
  await open();
  const block = blocksOf('serve.md', 'sh')
    [index].replace('https://github.com/OWNER/REPO', repoUrl)
    .replace('--role gate', `$& ${repoUrl}`);
  const settings = { ...env, AWAITED, HEADLOCK_WEBHOOK_SECRET: SECRET, WRITER_TOKEN: writerEnv.HEADLOCK_WRITER_TOKEN };
  expect(await runBlocks([UNTIL_LOGGED, block, 'wait'], { env: settings })).toMatch(
    new RegExp(`${AWAITED}[^]*"clean":true`),
  );
});
