// Runs the command for each kind of artifact that Headlock writes. The schemas' own tests and `cue vet` share these.
import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { stringify } from 'yaml';
import { BASELINE_RULES } from '../../src/features/gemara/core/baseline/rules.ts';
import { commit, folderOf, git } from '../sandbox/folders.ts';
import { headlock, ROOT } from '../support/cli.ts';
import { publishGemara } from '../support/base-policies.ts';
import { APPROVED, CI, readyChange, worldWith } from '../support/judging.ts';
import { ENFORCING, newRecords } from '../support/merging.ts';

/** Public files that are no part of the project. Tests that read them skip without them. */
export const DATA = resolve(ROOT, '../shared/data');
export const UPSTREAM = process.env.GEMARA_SOURCE ?? join(DATA, 'gemara-upstream');
export const EXAMPLE = join(ROOT, 'examples/shared/gemara');
export const ANSWERS = [
  { ...CI, satisfies: 'TESTED-1' },
  { ...APPROVED, satisfies: 'REVIEWED-1' },
];
export const read = (...path) => readFileSync(join(...path), 'utf8');

export const filesIn = (folder) => readdirSync(folder).map((name) => join(folder, name));
export const POLICIES = filesIn(join(ROOT, 'examples/policies')).filter((path) => !path.endsWith('.cases.yml'));

const EXTRAS = [
  { id: 'threads', threads: {} },
  { id: 'auth', when: { paths: 'auth/**' }, approvals: { count: 2 } },
];
const WAIVERS = [{ id: 'hurry', label: 'hurry', rules: 'threads', by: 'bob', for: '4h' }];

/** The output of `check` and then `merge` with --format gemara, for changes in each state. */
export async function logsOn(forge) {
  const floor = await publishGemara(await forge.world(), EXAMPLE);
  const logsOf = async (mutate, { rules = ANSWERS, ...settings } = {}) => {
    const all = { ...ENFORCING, extends: [floor], waivers: WAIVERS, ...settings };
    const world = await worldWith(forge, [...rules, ...EXTRAS], all);
    const change = await readyChange(world, undefined, { title: 'yes: "2027-01-01" \u202e\u001b[2J # no' });
    await mutate?.(change);
    const env = { ...world.writerEnv, ...newRecords() };
    const run = (command) => headlock([command, change.url, '--format', 'gemara'], { env });
    return { check: await run('check'), merge: await run('merge'), head: change.head };
  };
  const fail = (change) => change.check('test', 'failure');
  return {
    merged: await logsOf(),
    failed: await logsOf(fail),
    waiting: await logsOf((change) => change.check('test', 'running')),
    unanswered: await logsOf(null, { rules: ANSWERS.slice(0, 1) }),
    waived: await logsOf((change) => change.thread('alice', 'src/app.ts').then(() => change.label('hurry', 'bob'))),
    shadow: await logsOf(fail, { mode: 'shadow' }),
    ungranted: await logsOf(null, { grants: [] }),
    wrongPin: await logsOf(null, { extends: [{ ...floor, sha256: 'a'.repeat(64) }] }),
  };
}

/** A clone laid out as the OpenSSF Baseline is, with its ids and words of our own. */
export function baselineClone(root = folderOf({})) {
  const controls = [...BASELINE_RULES.keys(), 'OSPS-DO-01.01'].map((id) => ({
    id: `${id}-control`,
    title: `Control of ${id}`,
    objective: 'An aim.',
    group: 'all',
    'assessment-requirements': [{ id, text: `The words of ${id}.`, applicability: ['level-1'] }],
  }));
  const head = commit(root, {
    'baseline/metadata.yaml': read(EXAMPLE, 'catalog.yaml').split('\ngroups:')[0].replace('id: change', 'id: level-1'),
    'baseline/OSPS-AA.yaml': stringify({ groups: [{ id: 'all', title: 'All', description: 'All.' }], controls }),
  });
  git(root, 'remote', 'add', 'origin', 'https://example.invalid/ossf/security-baseline.git');
  git(root, 'tag', 'v1');
  return { root, head };
}
