// The tree for a release's tag, in a folder with no node_modules above it, on the Node that runners give an Action.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { writeActionTree } from '../../scripts/release-tree.js';
import { inputsOf, runAction, SCHEDULE } from '../action/runner.ts';
import { cleanEnvironment, scratchFolder } from '../support/cli.ts';
import { CI, readyChange } from '../support/judging.ts';
import { startLedgerBranch, withGit } from '../support/ledger-branch.ts';
import { grantingWorld, KEYS } from '../support/merging.ts';
import { queryPostgres, startPostgres } from '../support/postgres.ts';
import { startGitHub } from '../worlds/github/index.ts';

const root = scratchFolder();
const node = process.env.HEADLOCK_NODE_24;
let forge;
beforeAll(async () => {
  await writeActionTree(root, [`linux-${process.arch}-gnu`]);
  forge = await withGit(await startGitHub());
});
afterAll(() => forge.stop());

function sweep(world, inputs) {
  const writer = { 'writer-token': world.writerEnv.HEADLOCK_WRITER_TOKEN, 'signing-key': KEYS.privatePem };
  const job = { repoUrl: world.repoUrl, token: world.env.GH_ENTERPRISE_TOKEN, event: SCHEDULE, root, node };
  return runAction({ ...job, inputs: { ...inputsOf('headlock-writer.yml'), ...writer, ...inputs } });
}

test('it merges under a CEL rule, with the native SQLite driver', async () => {
  const world = await grantingWorld(forge, { rules: [CI, { id: 'cel', expr: '"abc".matches("^a")' }] });
  const branch = startLedgerBranch(forge, world);
  const change = await readyChange(world);
  const { log } = await sweep(world);
  expect([await change.state(), await branch.receipts()], log).toEqual(['merged', 1]);
});

test('with PostgreSQL it needs no branch', async () => {
  const postgres = await startPostgres();
  onTestFinished(() => postgres.stop());
  const ledger = await postgres.createDatabase();
  const world = await grantingWorld(forge);
  const change = await readyChange(world);
  const { log } = await sweep(world, { ledger });
  expect(await change.state(), log).toBe('merged');
  expect((await queryPostgres(ledger, "select seq from headlock_entries where kind = 'receipt'")).rows).toHaveLength(1);
});

test('every bundled library loads, and so does a grammar', async () => {
  const files = readdirSync(join(root, 'node_modules'), { recursive: true });
  const libraries = files.filter((file) => /^(@[^/]+\/)?[^/@]+\.js$/.test(file));
  expect(libraries).toContain('csv-parse.js');
  const script = `for (const name of ${JSON.stringify(libraries)}) require(name);
    const { Parser, Language } = require('@vscode/tree-sitter-wasm');
    Parser.init().then(() => Language.load(require.resolve('@vscode/tree-sitter-wasm/wasm/tree-sitter-go.wasm')))
      .then((go) => console.log(new Parser().setLanguage(go).parse('package a').rootNode.type));`;
  const options = { cwd: root, env: cleanEnvironment(), extendEnv: false };
  expect((await execa(node, ['--input-type=commonjs', '-e', script], options)).stdout).toBe('source_file');
});
