#!/usr/bin/env node
// Runs the bundled command from bytecode that the build saved: compiling it afresh takes longer than a whole check.
// It is built as CommonJS, which starts without Node's ES module loader.
import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { Script } from 'node:vm';

const source = join(import.meta.dirname, 'command.js');
/** V8 itself refuses bytecode of another version, but not that of another platform. */
export const bytecode = join(import.meta.dirname, `command-${process.platform}-${process.arch}.bytecode`);

// The build leaves only ASCII in it, which needs no decoding.
export const script = new Script(readFileSync(source, 'latin1'), {
  filename: source,
  cachedData: existsSync(bytecode) ? readFileSync(bytecode) : undefined,
});
const main = script.runInThisContext() as (require: NodeJS.Require, path: string) => void;
main(createRequire(source), source);
