import { realpathSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { HeadlockError } from '../core/errors.ts';
import { isWithin } from '../system/workspace.ts';

/** Messages quote what they cannot parse, so a tool call must not be able to name just any file of the machine. */
export function fileWithin(folder: string, name: string): string {
  const path = resolve(folder, name);
  const real = statSync(path, { throwIfNoEntry: false })?.isFile() ? realpathSync(path) : null;
  if (real && isWithin(realpathSync(folder), real) && /\.(ya?ml|json)$/i.test(real)) return real;
  throw new HeadlockError(
    `${name} is not a YAML or JSON file inside the folder that the server was started in.`,
    'Check the path, or start `headlock mcp` in the folder that holds it.',
  );
}
