import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';

/** Command-line tests run the same bundle that users get. */
export default function build() {
  if (!existsSync('../shared/data'))
    console.warn('../shared/data is missing, so the tests on public Gemara, OpenSSF and evaluator files are skipped.');
  execFileSync(process.execPath, ['scripts/build.js'], { stdio: 'inherit' });
}
