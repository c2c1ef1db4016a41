// Makes the tarball, and the tree for a release's tag: the Action, which runs with no install.
// Usage: node scripts/release.js [FOLDER]
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { writeActionTree } from './release-tree.js';

/** The ledger's driver is native code, at 9 MB for each. The runner downloads the whole tree for every job. */
const PLATFORMS = ['linux-x64-gnu', 'linux-x64-musl', 'linux-arm64-gnu'];

const out = resolve(process.argv[2] ?? 'release');
const tree = join(out, 'tree');
rmSync(tree, { recursive: true, force: true });
mkdirSync(tree, { recursive: true });

// Packing runs the build first.
execFileSync('npm', ['pack', '--silent', '--pack-destination', out], { stdio: 'inherit' });
await writeActionTree(tree, PLATFORMS);
for (const name of ['README.md', 'LICENSE']) cpSync(name, join(tree, name));
console.log(`The tarball is in ${out}, and the tree in ${tree}. docs/actions.md says how to tag it.`);
