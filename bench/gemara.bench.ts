import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { parse, stringify } from 'yaml';
import { EXAMPLE, read, UPSTREAM } from '../test/gemara/scenes.ts';
import { scratchFile } from '../test/support/cli.ts';
import { isInstalled, printTable, timeBareNode, timeHeadlock, timeProgram } from './measure.ts';

/** The same catalog with each control repeated under new ids. */
function tenfold(path) {
  const catalog = parse(read(path));
  const controls = Array.from({ length: 10 }, (_, copy) =>
    catalog.controls.map((control) => ({ ...structuredClone(control), id: `${control.id}-${copy}` })),
  );
  return scratchFile('catalog.yaml', stringify({ ...catalog, controls: controls.flat() }));
}

export default async () => {
  const baseline = join(UPSTREAM, 'test/test-data/good-osps.yml');
  const hasUpstream = existsSync(baseline);
  if (!hasUpstream) console.log('Set GEMARA_SOURCE to a copy of gemaraproj/gemara for the Baseline and `cue vet`.\n');
  const hasCue = hasUpstream && (await isInstalled('cue'));
  const catalogs = {
    example: join(EXAMPLE, 'catalog.yaml'),
    ...(hasUpstream && { Baseline: baseline, 'Baseline, ten times': tenfold(baseline) }),
  };
  const rows = [];
  for (const [catalog, path] of Object.entries(catalogs)) {
    const { ms, mb } = await timeHeadlock(['policy', 'lint', path]);
    const cue =
      hasCue && (await timeProgram('cue', ['vet', '-c', '-d', '#ControlCatalog', '.', path], { cwd: UPSTREAM }));
    const beside = cue && { 'cue vet ms': cue.ms, ratio: ms / cue.ms };
    const node = await timeBareNode();
    rows.push({ catalog, KB: read(path).length / 1000, 'lint ms': ms, MB: mb, 'bare Node ms': node.ms, ...beside });
  }
  printTable(rows);
};
