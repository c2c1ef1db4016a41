// Only a release's tree is built. Building here would run an install in the job that holds the writer's key.
import { appendFileSync, existsSync } from 'node:fs';

const step = new URL('../dist/action.js', import.meta.url);
if (existsSync(step)) await import(step.href);
else {
  console.log(
    "::error::This commit of Headlock holds only its source. In `uses:`, name the commit of a release's tag. " +
      'To make one, run `npm run release`: see docs/actions.md.',
  );
  appendFileSync(process.env.GITHUB_OUTPUT, 'verdict=error\n');
  process.exitCode = 1;
}
