// Judges the saved evidence next to this file, with no token or network. Exits 0 if each verdict is the expected one.
import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

const EXIT_CODES = { 'clean.json': 0, 'stale-ai-review.json': 8, 'red-optional-check.json': 1 };
const cwd = fileURLToPath(new URL('..', import.meta.url));

for (const [name, expected] of Object.entries(EXIT_CODES)) {
  const file = `examples/evidence/${name}`;
  console.log(`\n$ headlock check ${file}`);
  const { status } = spawnSync(process.execPath, ['dist/headlock.cjs', 'check', file], { cwd, stdio: 'inherit' });
  if (status !== expected) process.exitCode = 1;
}
