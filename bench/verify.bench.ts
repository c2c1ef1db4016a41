import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { MEMORY, note } from '../test/memory/run.ts';
import { commit, folderOf } from '../test/sandbox/folders.ts';
import { scratchFile, scratchFolder } from '../test/support/cli.ts';
import { callOf } from '../test/verify/run.ts';
import { median, printTable, randomFrom, timeHeadlock, timeProgram } from './measure.ts';

const WORDS = 'the service retries each request twice before it gives up and logs why to a queue'.split(' ');
const MEMORY_POLICY = { steps: [{ args: ['{snapshot}', '--base', '{base}', '--json'], output: 'json' }] };

/** Notes of about 1 KB, each with an id, a fact and three links. */
function vaultOf(count, seed) {
  const random = randomFrom(seed);
  const below = (limit) => Math.floor(random() * limit);
  const paragraph = () =>
    `${Array.from({ length: 20 + below(80) }, () => WORDS[below(WORDS.length)]).join(' ')} [[note-${below(count)}]].`;
  const root = folderOf({});
  for (let n = 0; n < count; n++) {
    const frontMatter = `id: id-${n}\ntags: [ops, api]\nfacts:\n  service-${n}.port: ${below(9000)}`;
    const body = [`# Note ${n}`, paragraph(), paragraph(), paragraph()].join('\n\n');
    folderOf({ [`topic-${n % 100}/note-${n}.md`]: note(frontMatter, body) }, root);
  }
  return root;
}

const sidesOf = (count, seed) => ({
  base: vaultOf(count, seed),
  head: folderOf({ 'new.md': '[[note-0]]' }, vaultOf(count, seed)),
});

/** The runner with a verifier that does nothing, in turns with the plain tools on the same two folders. */
async function ownCost(sides) {
  const copyAndHash = 'cp -r "$1" "$3/a" && cp -r "$2" "$3/b" && find "$3" -type f -exec sha256sum {} + >/dev/null';
  const [tools, runner] = [[], []];
  for (let run = 0; run < 5; run++) {
    const copies = scratchFolder();
    tools.push((await timeProgram('sh', ['-c', copyAndHash, 'sh', sides.base, sides.head, copies], { runs: 1 })).ms);
    rmSync(copies, { recursive: true });
    runner.push((await timeHeadlock(callOf(sides).args, { runs: 1 })).ms);
  }
  const repo = sides.head;
  const revisions = { repo, base: commit(repo), head: commit(repo, { 'newer.md': '' }) };
  const fromGit = await timeHeadlock(callOf(revisions).args, { runs: 3 });
  const row = (job, ms) => ({ '10,000 notes a side': job, ms, ratio: ms / median(tools) });
  return [
    row('cp -r and sha256sum', median(tools)),
    row('runner, folders', median(runner)),
    row('runner, revisions', fromGit.ms),
  ];
}

async function wholeJob(count, sides) {
  // The verifier's environment is clean, so a line put before it reports its peak memory.
  const peaks = join(scratchFolder(), 'peaks');
  const report = `process.getBuiltinModule('fs').appendFileSync(${JSON.stringify(peaks)}, process.resourceUsage().maxRSS + ' ')`;
  const verifier = scratchFile(
    'memory.js',
    readFileSync(MEMORY, 'utf8').replace(/^#!.*/, `process.on('exit', () => ${report});`),
  );
  const { ms, mb } = await timeHeadlock(callOf({ ...sides, verifier, policy: MEMORY_POLICY }).args, { runs: 1 });
  const verifierMb = Math.max(...readFileSync(peaks, 'utf8').split(' ').map(Number)) / 1024;
  const memory = { 'runner MB': mb, 'verifier MB': verifierMb, 'sum MB': mb + verifierMb };
  return { 'notes a side': count, ms, 'ms a note': ms / count, ...memory };
}

export default async ({ seed }) => {
  const rows = [];
  for (const count of [100, 10_000, 100_000]) {
    const sides = sidesOf(count, seed);
    rows.push(await wholeJob(count, sides));
    if (count === 10_000) printTable(await ownCost(sides));
  }
  printTable(rows);
};
