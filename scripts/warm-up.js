// Runs the built command with the arguments given, and saves the bytecode of all that it compiled.
import { readdirSync, rmSync, writeFileSync } from 'node:fs';

// V8 tells an earlier build's bytecode from this one's only by the source's length.
for (const name of readdirSync('dist')) if (name.endsWith('.bytecode')) rmSync(`dist/${name}`);
const { bytecode, script } = await import('../dist/headlock.cjs');
process.on('exit', () => writeFileSync(bytecode, script.createCachedData()));
