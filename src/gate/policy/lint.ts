import { statSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { formatProblem, InvalidDocument, type Problem } from '../../core/document/problems.ts';
import { readYaml, type YamlDocument } from '../../core/document/yaml.ts';
import { HeadlockError } from '../../core/errors.ts';
import { declaredParameters, MAX_POLICY_CHARACTERS, readLayer, readPolicyDocument } from '../../core/policy/layer.ts';
import { sampleValues } from '../../core/policy/parameters.ts';
import { bothExtensions } from '../../core/policy/policy.ts';
import { isPolicyPath, POLICY_PATH } from '../../core/policy/source.ts';
import { FEATURES } from '../../features/index.ts';
import { readUserFile } from '../../system/files.ts';
import { rivalsOf } from './find.ts';
import { POLICY_FORMATS } from './formats.ts';

export interface LintReport {
  readonly file: string;
  readonly valid: boolean;
  /** What the file was read as. */
  readonly kind: string;
  readonly problems: readonly Problem[];
}

/** Values to try for a base policy's free-text parameters. Only a mistake that occurs with all of them is reported. */
const SAMPLE_TEXTS = ['greptile', 'fullsend', '1d'];

/** The key that marks each of the other files that users write, and the command that reads it. */
const READ_BY = [{ cases: 'calibrate' }, ...FEATURES.map(({ fileKeys = {} }) => fileKeys)].flatMap((keys) =>
  Object.entries(keys),
);

export async function lintFile(path: string): Promise<LintReport> {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats && path === POLICY_PATH)
    throw new HeadlockError(`There is no ${path} here.`, 'Name the file, or draft one with: headlock policy init');
  const rivals = stats && isPolicyPath(basename(path)) ? rivalsOf(dirname(path), basename(path)) : [];
  if (rivals.length > 0) return reportOf(path, 'policy', bothExtensions(path, rivals).problems);
  // A native policy is never a folder.
  const [format] = POLICY_FORMATS;
  if (!format || !stats?.isDirectory()) return lintText(await readUserFile(path, 16), path);
  return reportOf(path, format.folderKind, await collectProblems(async () => (await format.load()).lintFolder(path)));
}

/** Offline: base policies are checked where they are fetched. */
export async function lintText(text: string, file: string): Promise<LintReport> {
  // A repository's own policy is always native, and nothing binds its parameters.
  const isOwn = isPolicyPath(basename(file));
  let kind = 'policy';
  const problems = await collectProblems(async () => {
    const document = readYaml(text, file);
    for (const format of isOwn ? [] : POLICY_FORMATS) {
      const otherKind = format.kindOf(document);
      if (otherKind === null) continue;
      kind = otherKind;
      return (await format.load()).lintDocument(document);
    }
    refuseOtherKinds(document, file);
    const native =
      document.data === null || text.length > MAX_POLICY_CHARACTERS ? readPolicyDocument(text, file) : document;
    if (isOwn || Object.keys(declaredParameters(native)).length === 0) return readLayer(native);
    kind = 'floor';
    return lintBasePolicy(native);
  });
  return reportOf(file, kind, problems);
}

function refuseOtherKinds({ data }: YamlDocument, file: string): void {
  const has = (key: string): boolean => Object.hasOwn(data ?? {}, key);
  const [, command] = READ_BY.find(([key]) => has(key)) ?? [];
  if (!command || has('rules')) return;
  const suggestion = `The file is for "headlock ${command}", which checks it before it runs anything.`;
  throw new InvalidDocument([{ file, line: 1, column: 1, message: 'This file is not a merge policy.', suggestion }]);
}

/** Throws InvalidDocument for the mistakes that no binding could fix. */
export async function lintBasePolicy(document: YamlDocument): Promise<void> {
  const declared = declaredParameters(document);
  const [first = [], ...others] = await Promise.all(
    SAMPLE_TEXTS.map((text) => collectProblems(() => readLayer(document, sampleValues(declared, text)))),
  );
  const found = others.map((problems) => new Set(problems.map(formatProblem)));
  const lasting = first.filter((problem) => found.every((each) => each.has(formatProblem(problem))));
  if (lasting.length > 0) throw new InvalidDocument(lasting);
}

function reportOf(file: string, kind: string, problems: readonly Problem[]): LintReport {
  return { file, valid: problems.length === 0, kind, problems };
}

async function collectProblems(read: () => Promise<unknown>): Promise<readonly Problem[]> {
  try {
    await read();
    return [];
  } catch (error) {
    if (error instanceof InvalidDocument) return error.problems;
    throw error;
  }
}
