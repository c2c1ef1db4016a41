import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { POLICY_PATH, POLICY_PATHS } from '../../core/policy/source.ts';

/** The name of the policy in a folder, under whichever extension it has. */
export function policyNameIn(folder = '.'): string {
  return POLICY_PATHS.find((name) => existsSync(join(folder, name))) ?? POLICY_PATH;
}

/** For a path with one of the policy's names: the other, if that is in the same folder. */
export function rivalsOf(folder: string, name: string): string[] {
  return POLICY_PATHS.filter((other) => other !== name && existsSync(join(folder, other)));
}
