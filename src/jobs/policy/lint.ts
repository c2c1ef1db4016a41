import { InvalidDocument, type Problem } from '../../core/document/problems.ts';
import { declaredParameters, readLayer, readPolicyDocument } from '../../core/policy/layer.ts';
import { sampleValues } from '../../core/policy/parameters.ts';
import { readUserFile } from '../files.ts';

export interface LintReport {
  readonly file: string;
  readonly valid: boolean;
  /** What the file was read as. */
  readonly kind: string;
  readonly problems: readonly Problem[];
}

export async function lintFile(path: string): Promise<LintReport> {
  return lintText(await readUserFile(path, 16), path);
}

/** Offline: floors are checked where they are fetched. */
export async function lintText(text: string, file: string): Promise<LintReport> {
  try {
    const document = readPolicyDocument(text, file);
    const values = sampleValues(declaredParameters(document));
    await readLayer(document, values);
    return { file, valid: true, kind: values.size > 0 ? 'floor' : 'policy', problems: [] };
  } catch (error) {
    if (!(error instanceof InvalidDocument)) throw error;
    return { file, valid: false, kind: 'policy', problems: error.problems };
  }
}
