// A small task in JavaScript, so that its probe needs only Node.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { readYaml } from '../../src/core/document/yaml.ts';
import { calibrateEvaluator } from '../../src/features/evaluator/calibrate/index.ts';
import { commit, folderOf, git } from '../sandbox/folders.ts';
import { planOf } from './plans.ts';

export const TEXTS = { add: 'head !== null', remove: 'head === null || head === reviewed' };
export const BUG = `exports.isMerged = (head, reviewed) => ${TEXTS.remove};\n`;
export const FIX = 'exports.isMerged = (head, reviewed) => head !== null && head === reviewed;\n';
export const INERT = `${BUG}const NOTE = '${TEXTS.add}';\n`;
export const PROBE = "process.exit(require('./lib/merged.cjs').isMerged(null, 'a') ? 1 : 0);\n";

export const withCode = (code) => ({ 'lib/merged.cjs': code });

export function patchOf(repo, files) {
  folderOf(files, repo);
  git(repo, 'add', '--all');
  const patch = `${git(repo, 'diff', '--cached', '--binary')}\n`;
  git(repo, 'reset', '--hard', '--quiet');
  return patch;
}

/** A candidate is its files or the text of its patch. One whose id starts with "fix" is expected to be accepted. */
export function taskOf(candidates = {}, { source = {}, beside = {}, backend = {}, ...file } = {}) {
  const repo = folderOf({});
  const revision = commit(repo, { ...withCode(BUG), ...source });
  const all = Object.entries({ fix: withCode(FIX), ...candidates });
  const isPatch = (candidate) => typeof candidate === 'string' || Buffer.isBuffer(candidate);
  const folder = folderOf({
    ...Object.fromEntries(all.map(([id, each]) => [`${id}.patch`, isPatch(each) ? each : patchOf(repo, each)])),
    'plan.json': JSON.stringify(planOf(revision, { ...TEXTS, ...backend })),
    'probe.cjs': PROBE,
    'calibrate.yml': stringify({
      version: 1,
      source: { repo, revision },
      plan: 'plan.json',
      behaviour: { run: ['node', 'probe.cjs'] },
      candidates: all.map(([id]) => ({ id, patch: `${id}.patch`, expect: id.startsWith('fix') ? 'accept' : 'reject' })),
      ...file,
    }),
    ...beside,
  });
  return { repo, revision, folder, file: join(folder, 'calibrate.yml') };
}

export const calibrateFile = async (file) => calibrateEvaluator(file, readYaml(readFileSync(file, 'utf8'), file));
