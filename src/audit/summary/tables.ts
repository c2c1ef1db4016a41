// The summary: counts of merges by day, so that a verdict or a page need not read every finding. It is derived from
// the entries and outside their chain. `headlock ledger verify` works it out again and compares.
import { type Kysely, sql } from 'kysely';
import manifest from '../../../package.json' with { type: 'json' };
import type { Finding } from '../../core/audit/finding.ts';
import type { Agent } from '../agents/agent.ts';
import type { AttributionMethod } from '../agents/attribution.ts';
import type { MergeOutcome } from '../agents/stats.ts';

/** Another release may attribute merges differently, so it makes a summary of its own. */
export const VERSION = `1 ${manifest.version}`;

export const DAY_MS = 86_400_000;

/** In a count's `account` or `home`: any value. */
export const ANY = '';

/** The kinds of entry that the summary is made of. */
export const SOURCE_KINDS = ['finding', 'revert', 'record', 'receipt', 'repository', 'attachment'];

/** What merges are counted by, for each topic. It is stored as JSON. */
export interface Profiles {
  readonly agent: {
    readonly outcome: MergeOutcome;
    readonly by: AttributionMethod | null;
    /** The merge's agent or, where `by` is null, the suspects. */
    readonly agents: readonly Agent[];
    readonly isAudited: boolean;
  };
  readonly audit: {
    readonly finding: Finding;
    readonly causes: readonly string[];
    readonly alarms: readonly string[];
    readonly isReverted: boolean;
    readonly evidence: 'receipt' | 'forge';
  };
}

export interface SummaryTables {
  /** One row: the last entry that is counted. */
  headlock_summary: { version: string; seq: number; hash: string };
  /** What each entry may affect, to find those that a new entry changes. */
  headlock_summary_clues: {
    seq: number;
    kind: string;
    number: number | null;
    sha: string | null;
    period: number | null;
  };
  headlock_summary_merges: {
    seq: number;
    number: number | null;
    sha: string | null;
    at: number;
    home: string;
    author: string | null;
    /** Null if it is the author. */
    merger: string | null;
    agent: string;
    audit: string | null;
    /** For a merge to look at: its attribution, its alarms and what reverted it, as JSON. */
    noted: string | null;
  };
  headlock_summary_counts: {
    topic: keyof Profiles;
    account: string;
    home: string;
    day: number;
    profile: string;
    merges: number;
    first_at: number;
    last_at: number;
    last_seq: number;
  };
}

export type SummaryDatabase = Kysely<SummaryTables>;

export const COLUMNS = {
  headlock_summary_clues: { seq: 'bigint', kind: 'text', number: 'bigint', sha: 'text', period: 'bigint' },
  headlock_summary_merges: {
    seq: 'bigint',
    number: 'bigint',
    sha: 'text',
    at: 'bigint',
    home: 'text',
    author: 'text',
    merger: 'text',
    agent: 'text',
    audit: 'text',
    noted: 'text',
  },
  headlock_summary_counts: {
    topic: 'text',
    account: 'text',
    home: 'text',
    day: 'bigint',
    profile: 'text',
    merges: 'bigint',
    first_at: 'bigint',
    last_at: 'bigint',
    last_seq: 'bigint',
  },
  headlock_summary: { version: 'text', seq: 'bigint', hash: 'text' },
} as const satisfies { [Table in keyof SummaryTables]: Record<keyof SummaryTables[Table], string> };

const INDEXES = [
  'headlock_summary_clues (number)',
  'headlock_summary_clues (sha)',
  'headlock_summary_clues (period)',
  'headlock_summary_merges (number, sha)',
  'headlock_summary_merges (at)',
  'headlock_summary_merges (at, seq) where noted is not null',
  'headlock_summary_counts (topic, account, home, day)',
  'headlock_summary_counts (day)',
];

export async function createEmptyTables(db: SummaryDatabase): Promise<void> {
  const statements = [
    ...Object.entries(COLUMNS).flatMap(([table, columns]) => [
      `drop table if exists ${table}`,
      `create table ${table} (${Object.entries(columns)
        .map((column) => column.join(' '))
        .join()})`,
    ]),
    ...INDEXES.map((index, place) => `create index headlock_summary_${place} on ${index}`),
  ];
  for (const statement of statements) await sql.raw(statement).execute(db);
}

/** The same login on another forge is somebody else. `url` is a pull request's. */
export function accountAt(url: string, login: string): string {
  // A GitLab project's path has any number of parts, so there only the host tells the forge.
  const forge = url.includes('/-/merge_requests/') ? url.split('/', 3) : url.split('/').slice(0, -4);
  return JSON.stringify([forge.join('/'), login]).toLowerCase();
}
