import { findingOf, jsonLines, newLedger, range, recordOf } from '../test/agents/ledger.ts';
import { scratchFile } from '../test/support/cli.ts';
import { printTable, randomFrom, timeBareNode, timeHeadlock } from './measure.ts';

const AGENTS = ['claude-code/opus', 'claude-code/sonnet', 'codex/gpt-5', 'aider/small'];

export default async function bench({ seed }) {
  const bare = await timeBareNode();
  const random = randomFrom(seed);
  const rows = [];
  for (const merges of [100, 10_000, 100_000]) {
    const { env, append } = newLedger();
    const numbers = range(1, merges);
    const timeOf = (number) => new Date(Date.UTC(2026, 0) + number * 300_000).toISOString();
    await append(
      numbers.map((n) => findingOf(n, { mergedAt: timeOf(n), finding: random() < 0.9 ? 'clean' : 'premature' })),
    );
    const records = numbers.map((n) => {
      const [harness, model] = AGENTS[Math.floor(random() * AGENTS.length)].split('/');
      const unnamed = random() < 0.1 && { number: null, merge_commit_sha: null };
      return recordOf(n, { harness, model, merged_at: timeOf(n), ...unnamed });
    });
    const commands = {
      record: ['record', scratchFile('merges.jsonl', jsonLines(records))],
      trust: ['trust'],
      'trust pick': ['trust', 'pick', ...AGENTS],
    };
    for (const [command, args] of Object.entries(commands)) {
      const { ms, mb } = await timeHeadlock(args, { env, runs: command === 'record' || merges > 10_000 ? 1 : 3 });
      rows.push({ command, merges, ms, '/ bare Node': ms / bare.ms, MB: mb });
    }
  }
  printTable(rows);
}
