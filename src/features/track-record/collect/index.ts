import { HeadlockError } from '../../../core/errors.ts';
import type { Facts } from '../../../core/evidence/evidence.ts';
import type { Tally } from '../core/evidence.ts';
import type { Needs } from '../../../core/policy/needs.ts';
import { trackRecord } from '../core/rule/index.ts';
import { keyOf, type Population } from '../core/rule/options.ts';
import { observe, valueOf } from '../../../forges/collecting.ts';
import { Counter } from '../scores/counter.ts';
import { readScoresFile } from '../scores/file.ts';
import type { Sources } from '../../../gate/collect/sources.ts';

/** One tally for each population that the policy names, however many thresholds it is held to. */
export async function collectTrackRecords(sources: Sources, needs: Needs): Promise<Facts['trackRecords']> {
  const populations = new Map(needs.usesOf(trackRecord).map(({ population }) => [keyOf(population), population]));
  const records = [];
  // One at a time, so that memory does not grow with the policy.
  for (const [key, population] of populations)
    records.push({ population: key, tally: await observe(() => collectTally(population, sources)) });
  return records;
}

async function collectTally(population: Population, sources: Sources): Promise<Tally> {
  const { source } = population;
  if ('scores' in source) return tallyFile(source.scores, population, sources);
  if ('mlflow' in source)
    return (await import('./mlflow.ts')).tallyMlflow(source.mlflow, population, sources.readAt, sources.env);
  return (await import('./merges.ts')).tallyLedger(source.ledger, population, sources);
}

/** At the commit that the policy was read at, so that the pull request cannot bring its own scores. */
function tallyFile(path: string, population: Population, { reader, reading, readAt }: Sources): Promise<Tally> {
  const { commit } = valueOf(reading.policyFile);
  if (!reader.streamFile) throw new HeadlockError('this forge does not offer it.', 'Use another source.');
  return reader.streamFile(path, commit, async (chunks) => {
    const counter = new Counter(population, readAt);
    const sha256 = await readScoresFile(path, chunks, (row) => counter.add(row));
    return counter.finish({ name: path, commit, sha256 });
  });
}
