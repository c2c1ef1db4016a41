// The shipped alert rules, in Prometheus's own promtool.
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { onGitHub, serveInTest } from '../server/setting.ts';
import { scratchFile } from '../support/cli.ts';

const RULES = resolve('examples/serve/alerts.yml');
const setUp = onGitHub();

/** Each alert's series, with its values over an hour when all is well and when it is not. */
const SERIES = {
  HeadlockDown: ['up{job="headlock"}', '1x60', '0x60'],
  HeadlockStoreUnwritable: ['headlock_store_writable', '1x60', '0x60'],
  HeadlockGreenNotWithdrawn: ['headlock_withdrawals_total{result="failed"}', '3x60', '0+2x60'],
  HeadlockRepositoryFailing: ['headlock_repository_failing{repository="a"}', '0x60', '1x60'],
  HeadlockRepositoryUnread: ['headlock_repository_last_read_timestamp_seconds{repository="a"}', '0+60x60', '0x60'],
  HeadlockWriterCredential: ['headlock_writer_credential_ok{host="a"}', '1x60', '0x60'],
  HeadlockBacklog: ['headlock_backlog{lane="merge"}', '0x60', '2x60'],
};

test('each alert fires for its own fault, and none without one', async () => {
  expect(parse(readFileSync(RULES, 'utf8')).groups[0].rules.map(({ alert }) => alert)).toEqual(Object.keys(SERIES));
  const tests = [null, ...Object.keys(SERIES)].map((faulty) => ({
    interval: '1m',
    input_series: Object.entries(SERIES).map(([alert, [series, well, ill]]) => ({
      series,
      values: alert === faulty ? ill : well,
    })),
    promql_expr_test: [
      {
        expr: 'count by (alertname) (ALERTS{alertstate="firing"})',
        eval_time: '50m',
        exp_samples: faulty ? [{ labels: `{alertname="${faulty}"}`, value: 1 }] : [],
      },
    ],
  }));
  const file = scratchFile('alerts-test.yml', JSON.stringify({ rule_files: [RULES], tests }));
  expect((await execa('promtool', ['check', 'rules', RULES])).stdout).toContain('SUCCESS');
  expect((await execa('promtool', ['test', 'rules', file])).stdout).toContain('SUCCESS');
});

test('the server has every metric that the rules use', async () => {
  const server = await serveInTest((await setUp()).env);
  const metrics = await (await server.get('/metrics')).text();
  for (const name of readFileSync(RULES, 'utf8').match(/headlock_\w+/g)) expect(metrics).toContain(`# TYPE ${name} `);
});
