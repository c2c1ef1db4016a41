// Merge records as agent harnesses write them: one JSON object a line.
import { agentOf } from '../../../audit/agents/agent.ts';
import { HeadlockError } from '../../../core/errors.ts';
import { instantOf } from '../../../core/time.ts';
import { objectIn, valueIn, whyNoObject } from '../scores/json-lines.ts';
import { textOf, timeOf, whyUnfit } from '../scores/row.ts';
import type { MergeRecord } from '../../../audit/agents/records.ts';

const MAX_FAULTS = 10;
const CLOCK_SKEW_MS = 86_400_000;

const REPO = /^(?:(https?:\/\/)(?:[^/@]*@)?([\w.:[\]-]+\/))?([\w.-]+(?:\/[\w.-]+?)+)(?:\.git)?\/?$/;
const NAME = /^[^\p{Cc}\p{Cs}]{1,200}$/u;

/** Every record, or an error that names the bad lines. */
export function parseRecords(text: string, name: string, now: number): MergeRecord[] {
  const records: MergeRecord[] = [];
  const faults: string[] = [];
  for (const [index, line] of text.split(/\r\n?|\n/).entries()) {
    if (!line.trim()) continue;
    const data = objectIn(line.trim());
    const record = data ? recordOf((field) => valueIn(data, field), now) : whyNoObject(line.trim());
    if (typeof record === 'string') faults.push(`${name}, line ${index + 1}: ${record}.`);
    else records.push(record);
  }
  if (faults.length === 0) return records;
  const more = faults.length > MAX_FAULTS ? [`And ${faults.length - MAX_FAULTS} more.`] : [];
  throw new HeadlockError(
    [...faults.slice(0, MAX_FAULTS), ...more].join('\n'),
    'Nothing was imported. Fix or remove those lines, and import the file again.',
  );
}

/** The record, or what is wrong with it. */
export function recordOf(cell: (field: string) => unknown, now: number): MergeRecord | string {
  const faults: string[] = [];
  const optional = (field: string, pattern: RegExp, expected: string): string | null => {
    const value = cell(field) ?? '';
    if (value !== '' && !pattern.test(textOf(value) ?? '')) faults.push(whyUnfit(field, value, expected));
    return textOf(value);
  };
  const named = (field: string): string | null => optional(field, NAME, 'a name of up to 200 characters');

  const repo = optional('repo', REPO, "owner/name or the repository's URL");
  const number = optional('number', /^[#!]?[1-9]\d{0,8}$/, "the change's number");
  const commit = optional('merge_commit_sha', /^[0-9a-f]{7,64}$/i, 'a commit id');
  const [harness, model, config] = [named('harness'), named('model'), named('config_digest')];
  const session = named('session_id');
  const written = cell('merged_at');
  const mergedAt = timeOf(written);

  if (faults.length > 0) return faults.join('; ');
  if (!repo || !harness) return `"${repo ? 'harness' : 'repo'}" is missing`;
  if (repo.length > 400) return '"repo" is over 400 characters long';
  if (mergedAt === null)
    return whyUnfit('merged_at', written, 'a time written year first, such as 2027-01-31T09:00:00Z');
  if (mergedAt > now + CLOCK_SKEW_MS) return `"merged_at" is in the future, at ${instantOf(mergedAt)}`;
  return {
    // A clone's URL may hold a token.
    repo: repo.replace(REPO, '$1$2$3'),
    number: number === null ? null : Number(number.replace(/^\D/, '')),
    commit: commit?.toLowerCase() ?? null,
    mergedAt: instantOf(mergedAt),
    agent: agentOf(harness, model, config),
    session,
  };
}
