// Records examples/evidence/ with `headlock check --save`, from changes staged on the GitHub stand-in.
import { join } from 'node:path';
import { headlock, ROOT, removeScratch } from '../test/support/cli.ts';
import { greptileSummary } from '../test/support/reviewer-bodies.ts';
import { startGitHub } from '../test/worlds/github/index.ts';

const POLICY = `version: 1
rules:
  - id: ci
    checks: { require: [{ name: test, app: github-actions }] }
  - id: reviewed
    any:
      - approvals: { count: 1 }
      - review: { by: greptile }
`;

const forge = await startGitHub();
const world = await forge.world({ name: 'shop' });
await world.commit({ '.headlock.yml': POLICY });

async function record(name, title, afterReview) {
  const change = await world.open({ [`src/${name}.ts`]: 'export const tries = 3;\n' }, { title });
  await change.check('test', 'success');
  await change.comment('greptile', greptileSummary(5, change.head, { title, summary: `${title}.` }));
  await afterReview?.(change);
  const path = join(ROOT, `examples/evidence/${name}.json`);
  const { stdout, stderr } = await headlock(['check', change.url, '--save', path], { env: world.env });
  console.log(stdout, stderr);
}

await record('clean', 'Retry failed payments');
await record('stale-ai-review', 'Cache the price list', async (change) => {
  await change.push({ 'src/prices.ts': 'export const seconds = 60;\n' });
  await change.check('test', 'success');
});
await record('red-optional-check', 'Update the image library', (change) => change.check('security-scan', 'failure'));
await forge.stop();
removeScratch();
