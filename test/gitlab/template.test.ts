// The template's scripts, run by a shell with the variables that a runner would give them.
import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { COMMAND, cleanEnvironment, ROOT, scratchFolder } from '../support/cli.ts';
import { readyChange } from '../support/judging.ts';
import { startLedgerBranch, withGit } from '../support/ledger-branch.ts';
import { grantingWorld, KEYS } from '../support/merging.ts';
import { useGitLab } from './support.ts';

const { forge } = useGitLab();
const TEMPLATE = parse(readFileSync(join(ROOT, 'examples/gitlab/headlock.gitlab-ci.yml'), 'utf8'));

async function runJob(name, given) {
  const job = TEMPLATE[name];
  const variables = Object.entries({ ...TEMPLATE[job.extends].variables, ...job.variables }).map(([key, value]) => [
    key,
    String(value).replace(/\$(\w+)/g, (_all, variable) => given[variable]),
  ]);
  const bin = scratchFolder();
  symlinkSync(COMMAND, join(bin, 'headlock'));
  const PATH = `${bin}:${process.env.PATH}`;
  const env = cleanEnvironment({ PATH, CI_SERVER_URL: forge().url, ...Object.fromEntries(variables), ...given });
  const options = { cwd: scratchFolder(), env, extendEnv: false, reject: false };
  return (await execa('sh', ['-ec', job.script.join('\n')], options)).exitCode;
}

test('the scheduled job publishes and merges, and the train job judges once more with a read-only token', async () => {
  const world = await grantingWorld(forge());
  world.configure({ trains: true });
  const [change, unapproved] = [await readyChange(world), await world.open({ 'other.ts': '1\n' })];
  await unapproved.check('test', 'success');
  const { GITLAB_TOKEN, HEADLOCK_WRITER_TOKEN } = world.writerEnv;
  const front = await withGit({ url: forge().url });
  onTestFinished(front.stop);
  const CI_SERVER_URL = front.url;
  const sweep = {
    CI_SERVER_URL,
    HEADLOCK_PROJECT: world.project.path,
    GITLAB_TOKEN,
    HEADLOCK_WRITER_TOKEN,
    HEADLOCK_SIGNING_KEY: KEYS.privatePem,
  };
  expect([await runJob('headlock-sweep', sweep), world.train.numbers()], 'no branch keeps the ledger').toEqual([2, []]);
  startLedgerBranch(front, world);
  expect(await runJob('headlock-sweep', sweep)).toBe(0);
  expect([world.train.numbers(), await unapproved.statuses()]).toMatchObject([[1], [{ state: 'pending' }]]);

  world.train.build()[0].job('headlock-train', 'running');
  const train = {
    CI_SERVER_URL: forge().url,
    CI_MERGE_REQUEST_PROJECT_URL: world.repoUrl,
    CI_MERGE_REQUEST_IID: '1',
    HEADLOCK_READ_TOKEN: world.token('reader', 'read_api'),
    HEADLOCK_TRAIN_WAIT: '1s',
    // The project's own, for other tools.
    GITLAB_TOKEN: 'glpat-for-releases',
  };
  expect(await runJob('headlock-train', train)).toBe(0);
  await change.dismiss('alice');
  expect(await runJob('headlock-train', train)).toBe(8);
});

test('the sweep waits for no job, and joins no schedule but one that names a project', () => {
  const { needs, rules } = TEMPLATE['headlock-sweep'];
  expect([needs, rules.map((rule) => rule.if.split(' && '))]).toEqual([
    [],
    [expect.arrayContaining(['$CI_PIPELINE_SOURCE == "schedule"', '$HEADLOCK_PROJECT'])],
  ]);
});
