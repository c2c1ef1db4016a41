// Runs every bench/*.bench.ts, or those named: npm run bench -- check audit
import { readdirSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { removeScratch } from '../test/support/cli.ts';

const named = process.argv.slice(2);
const seed = Number(process.env.BENCH_SEED ?? Math.floor(Math.random() * 2 ** 31));
const all = readdirSync(import.meta.dirname).flatMap((file) => /^(.+)\.bench\.ts$/.exec(file)?.[1] ?? []);

console.log(`Node ${process.version}, ${availableParallelism()} cores (${cpus()[0]?.model}), BENCH_SEED=${seed}`);
try {
  for (const name of named.length > 0 ? named : all) {
    console.log(`\n## ${name}\n`);
    const { default: bench } = await import(`./${name}.bench.ts`);
    await bench({ seed });
  }
} finally {
  removeScratch();
}
