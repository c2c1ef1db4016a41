import { readFileSync } from 'node:fs';
import { discard } from '../src/system/workspace.ts';
import { MEMORY, note } from '../test/memory/run.ts';
import { folderOf, git } from '../test/sandbox/folders.ts';
import { scratchFile, scratchFolder } from '../test/support/cli.ts';
import { callOf } from '../test/verify/run.ts';
import { median, memoryProbe, printTable, randomFrom, timeHeadlock, timeProgram } from './measure.ts';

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

/** The runner with a verifier that does nothing, in turns with the plain tools. Each copies the notes twice. */
async function ownCost(notes) {
  // Packed, as in a clone, and before the timing, which git's own tidying would disturb.
  const repo = scratchFolder();
  git(repo, 'init', '--quiet');
  git(repo, 'config', 'gc.auto', '0');
  git(repo, `--work-tree=${notes}`, 'add', '--all');
  git(repo, 'commit', '--quiet', '--message', 'Add notes');
  git(repo, 'repack', '-adq');
  const base = git(repo, 'rev-parse', 'HEAD');
  folderOf({ 'new.md': '[[note-0]]' }, repo);
  git(repo, 'add', 'new.md');
  git(repo, 'commit', '--quiet', '--message', 'Add a note');

  const copyAndHash = 'cp -r "$1" "$2/a" && cp -r "$1" "$2/b" && find "$2" -type f -exec sha256sum {} + >/dev/null';
  const [tools, folders, revisions] = [[], [], []];
  const timeRunner = async (sides) => (await timeHeadlock(callOf(sides).args, { runs: 1 })).ms;
  for (let run = 0; run < 5; run++) {
    const copies = scratchFolder();
    tools.push((await timeProgram('sh', ['-c', copyAndHash, 'sh', notes, copies], { runs: 1 })).ms);
    discard(copies);
    folders.push(await timeRunner({ base: notes, head: notes }));
    revisions.push(await timeRunner({ repo, base, head: 'HEAD' }));
  }
  const row = (job, times) => ({ '10,000 notes a side': job, ms: median(times), ratio: median(times) / median(tools) });
  return [row('cp -r and sha256sum', tools), row('runner, folders', folders), row('runner, revisions', revisions)];
}

/** One folder is both sides: each is still copied and checked on its own. */
async function wholeJob(count, notes) {
  // The verifier's environment is clean, so the probe goes into its file.
  const probe = memoryProbe();
  const verifier = scratchFile('memory.js', readFileSync(MEMORY, 'utf8').replace(/^#!.*/, probe.code));
  const { args } = callOf({ base: notes, head: notes, verifier, policy: MEMORY_POLICY });
  const { ms, mb } = await timeHeadlock(args, { runs: 1 });
  const memory = { 'runner MB': mb, 'verifier MB': probe.mb(), 'sum MB': mb + probe.mb() };
  return { 'notes a side': count, ms, 'ms a note': ms / count, ...memory };
}

export default async ({ seed }) => {
  const rows = [];
  for (const count of [100, 10_000, 100_000]) {
    const notes = vaultOf(count, seed);
    rows.push(await wholeJob(count, notes));
    if (count === 10_000) printTable(await ownCost(notes));
    discard(notes);
  }
  printTable(rows);
};
