import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parsePolicy } from '../../src/index.ts';
import { scratchFolder } from '../support/cli.ts';
import { blocksOf, runBlocks } from '../support/docs.ts';

test('the commands, the record and the policy of agents.md work', async () => {
  const cwd = scratchFolder();
  writeFileSync(join(cwd, 'merges.jsonl'), blocksOf('agents.md', 'json')[0]);
  expect(await runBlocks(blocksOf('agents.md', 'sh'), { cwd })).toMatch(/^codex\/gpt-5 +0 +0 +0 +1 /m);
  expect((await parsePolicy(blocksOf('agents.md', 'yaml')[0])).rules).toHaveLength(2);
});
