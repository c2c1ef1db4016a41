#!/usr/bin/env node
// Runs the bundled command from bytecode that the build saved: compiling it afresh takes longer than a whole check.
// An import of node:fs would load its streams and promises too.
const { existsSync, readFileSync } = process.getBuiltinModule('node:fs');
const { createRequire } = process.getBuiltinModule('node:module');
const { Script } = process.getBuiltinModule('node:vm');

const source = new URL('command.js', import.meta.url);
/** V8 itself refuses bytecode of another version, but not that of another platform. */
export const bytecode = new URL(`command-${process.platform}-${process.arch}.bytecode`, import.meta.url);

export const script = new Script(readFileSync(source, 'utf8'), {
  filename: source.href,
  cachedData: existsSync(bytecode) ? readFileSync(bytecode) : undefined,
});
const main = script.runInThisContext() as (require: NodeJS.Require, launcherUrl: string) => void;
main(createRequire(import.meta.url), import.meta.url);
