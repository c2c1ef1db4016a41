import { dirname, isAbsolute, join } from 'node:path';
import { calibratePolicy, type PolicyCalibration } from '../../core/calibration/calibrate.ts';
import type { Case } from '../../core/calibration/cases.ts';
import { type Loosening, loosenings } from '../../core/calibration/compare.ts';
import type { YamlDocument } from '../../core/document/yaml.ts';
import { HeadlockError } from '../../core/errors.ts';
import type { Policy } from '../../core/policy/policy.ts';
import type { PolicySource } from '../../core/policy/source.ts';
import { connect } from '../../forges/index.ts';
import type { Environment } from '../../forges/site.ts';
import { withCapabilities } from '../../forges/table.ts';
import { readEvidenceFile } from '../check/replay.ts';
import { policyNameIn } from '../policy/find.ts';
import { expectValid, loadPolicy, readPolicyFile } from '../policy/load.ts';
import { locateRepo } from '../target.ts';
import { evidenceOf } from './facts.ts';
import { CasesFile } from './schema.ts';

export interface CalibrateOptions {
  readonly env: Environment;
  /** A local policy, in place of the one that the cases name or that the repository has. */
  readonly policy?: string;
  /** An older policy to compare with. */
  readonly against?: string;
  /** Where past pull requests and base policies come from. Default: the clone's repository. */
  readonly repo?: string;
}

export interface PolicyReport extends PolicyCalibration {
  /** Null unless another policy was given. */
  readonly loosened: readonly Loosening[] | null;
}

export async function calibrateCases(
  path: string,
  document: YamlDocument,
  options: CalibrateOptions,
): Promise<PolicyReport> {
  const file = document.as(CasesFile);
  const fromCasesFolder = (name: string): string => (isAbsolute(name) ? name : join(dirname(path), name));
  const pinned: Record<string, PolicySource['pinned'][string]> = {};
  const cases: Case[] = [];
  for (const { name, facts, evidence, expect, reason } of file.cases) {
    const saved = evidence === undefined ? null : await readEvidenceFile(fromCasesFolder(evidence));
    Object.assign(pinned, saved?.policy.pinned);
    const expected = { verdict: expect, reasons: reason };
    cases.push({
      name,
      expected,
      evidence: saved ? withCapabilities(saved.evidence) : evidenceOf({ ...file.defaults, ...facts }),
    });
  }
  const policy = await localPolicy(
    options.policy ?? fromCasesFolder(file.policy ?? policyNameIn(dirname(path))),
    options,
    pinned,
  );
  const old = options.against === undefined ? null : await localPolicy(options.against, options, pinned);
  return reportOn(policy, old, cases);
}

export function reportOn(policy: Policy, old: Policy | null, cases: readonly Case[]): PolicyReport {
  const calibration = calibratePolicy(policy, cases);
  const loosened = old && loosenings(old, policy, cases);
  return { ...calibration, calibrated: calibration.calibrated && !loosened?.length, loosened };
}

/** Base policies come from the cases' saved evidence where it has them. Only otherwise is the forge asked. */
export async function localPolicy(
  path: string,
  { env, repo }: CalibrateOptions,
  pinned: PolicySource['pinned'] = {},
): Promise<Policy> {
  const source = await readPolicyFile(path);
  const offline = expectValid(await loadPolicy({ ...source, pinned: { ...source.pinned, ...pinned } }));
  const lacksBasePolicy = offline.faults.some(({ code }) => code === 'evidence-unobserved');
  return expectUsable(
    lacksBasePolicy ? await loadPolicy(source, await connect(await locateRepo(repo, env), env)) : offline,
  );
}

/** A policy that holds everything would stop every decoy, and prove nothing by it. */
export function expectUsable(policy: Policy): Policy {
  const [fault] = expectValid(policy).faults;
  if (fault) throw new HeadlockError(`${policy.source.path} cannot be used. ${fault.message}`, fault.next ?? 'Fix it.');
  return policy;
}
