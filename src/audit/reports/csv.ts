import { stringify } from 'csv-stringify/sync';
import { plainText } from '../../core/text/escape.ts';
import type { Audit, AuditedMerge } from '../report.ts';
import { agentName } from './wording.ts';

type Columns = Readonly<Record<string, (merge: AuditedMerge) => string | number | boolean | null | undefined>>;

const COLUMNS: Columns = {
  repo: ({ repo }) => repo,
  number: ({ number }) => number,
  finding: ({ finding }) => finding,
  causes: ({ causes }) => [...new Set(causes.map(({ cause }) => cause))].join(' '),
  alarms: ({ alarms }) => alarms.map(({ alarm }) => alarm).join(' '),
  reverted_by: ({ revertedBy }) => revertedBy?.url,
  merged_at: ({ mergedAt }) => mergedAt,
  merged_by: ({ mergedBy }) => mergedBy,
  author: ({ author }) => author.login,
  agent: agentName,
  attributed_by: ({ attribution }) => attribution.by,
  evidence: ({ evidence }) => evidence,
  base: ({ base }) => base,
  head: ({ head }) => head,
  merge_commit: ({ mergeCommit }) => mergeCommit,
  policy_sha256: ({ policy }) => policy?.sha256,
  title: ({ title }) => title,
  url: ({ url }) => url,
  explanation: ({ causes }) => causes.map(({ message }) => message).join(' '),
};

const BACKTEST_COLUMNS: Columns = { was: ({ was }) => was, unattended: ({ unattended }) => unattended };

/** One row for each merge. No cell can start a spreadsheet's formula. */
export function auditCsv({ merges, backtest }: Audit): string {
  const columns = { ...COLUMNS, ...(backtest && BACKTEST_COLUMNS) };
  const rows = merges.map((merge) => Object.values(columns).map((cell) => plainText(String(cell(merge) ?? ''))));
  return stringify([Object.keys(columns), ...rows], { escape_formulas: true });
}
