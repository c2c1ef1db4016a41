import type { Case } from '../../core/calibration/cases.ts';
import { decide } from '../../core/decide.ts';
import { HeadlockError } from '../../core/errors.ts';
import { recentMerges } from '../../audit/recent.ts';
import { loadPolicy } from '../policy/load.ts';
import { openRepository, readOwnPolicy } from '../setup/repository.ts';
import { type CalibrateOptions, expectUsable, localPolicy, type PolicyReport, reportOn } from './index.ts';

const RECENT_MERGES = 30;

/** With no cases written, the last merges that the policy would have allowed stand in for them. */
export async function calibrateMerges(options: CalibrateOptions): Promise<PolicyReport> {
  const { env } = options;
  const repository = await openRepository(options.repo, { env });
  const { site } = repository.reader;
  const policy =
    options.policy === undefined
      ? expectUsable(await loadPolicy(await readOwnPolicy(repository), repository.reader))
      : await localPolicy(options.policy, options);
  const old = options.against === undefined ? null : await localPolicy(options.against, options);
  const merges = await recentMerges(site, RECENT_MERGES, { env, policy });
  const cases = merges.flatMap(({ url, evidence }): Case | [] =>
    evidence && decide(policy, evidence, evidence.readAt).verdict === 'allow'
      ? { name: url, evidence, expected: { verdict: 'allow', reasons: [] } }
      : [],
  );
  if (cases.length > 0) return reportOn(policy, old, cases);
  throw new HeadlockError(
    `The policy allows none of the last ${merges.length} merges of ${site.repo}, so no decoy can be made.`,
    'Write cases in .headlock.cases.yml. To see why it allows none, run: headlock audit',
  );
}
