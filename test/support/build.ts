import { execFileSync } from 'node:child_process';

/** Command-line tests run the same bundle that users get. */
export default function build() {
  execFileSync(process.execPath, ['scripts/build.js'], { stdio: 'inherit' });
}
