// Who can merge into the branch without the gate's approval.
import { HeadlockError } from '../../core/errors.ts';
import type { Protection, RequiredCheck } from '../../core/evidence/evidence.ts';
import type { Policy } from '../../core/policy/policy.ts';
import { allOf, failed, type Outcome, passed, skipped, unknown, unseen } from '../../core/result.ts';
import { GATE_STATUS, hasGateName } from '../../core/rules/checks/selector.ts';
import { assessGuarantees } from '../../core/rules/protections.ts';
import { observe } from '../../forges/collecting.ts';
import { ForgeError } from '../../forges/http/error.ts';
import { connectSettings } from '../../forges/index.ts';
import type { SetupFacts } from '../../forges/provider.ts';
import { forgeOf } from '../../forges/table.ts';
import { credentialSource, hasWriterCredential, noWriterCredential } from '../../forges/writers.ts';
import type { Repository } from './repository.ts';

export function assessGate(protection: Protection, branch: string, { requireGate }: SetupFacts): Outcome {
  const outcome = assessGuarantees(['gate-required'], protection, branch);
  if (!requireGate || outcome.status === 'passed') return outcome;
  return { ...outcome, next: outcome.status === 'unknown' ? requireGate.unknown : requireGate.failed };
}

/** Nobody is listed as bypassing a protection that does not exist. */
export function assessProtection(protection: Protection, branch: string): Outcome {
  const isOpen = protection.protected === false;
  return assessGuarantees(isOpen ? ['protected'] : ['protected', 'no-bypass', 'no-direct-push'], protection, branch);
}

export function assessGateSource(required: readonly RequiredCheck[], { canPinStatusSource }: SetupFacts): Outcome {
  const gates = required.filter(({ name }) => hasGateName(name?.toLowerCase() ?? ''));
  if (!canPinStatusSource) return skipped(`This forge cannot limit who sets the status ${GATE_STATUS}.`);
  if (gates.length === 0) return skipped(`The status ${GATE_STATUS} is not required yet.`);
  return gates.every(({ name }) => gates.some((each) => each.name === name && each.appId !== undefined))
    ? passed(`The status ${GATE_STATUS} counts only from one app.`)
    : failed(
        'gate-unpinned',
        `The status ${GATE_STATUS} counts from any source, so any writer can set it green.`,
        "In the branch's rules, choose the app that publishes it as its source.",
      );
}

export async function assessReader({ settings, connection: { site, credential } }: Repository): Promise<Outcome> {
  const subject = `read token in ${credential.source}`;
  const canMerge = await observe(() => settings.canMerge());
  if (!canMerge.observed) return unseen(`whether the ${subject} can merge`, canMerge);
  return canMerge.value
    ? failed(
        'reader-can-merge',
        `The ${subject} can merge into ${settings.branch}, so whatever holds it needs no grant.`,
        forgeOf(site).setup.narrowerReader,
      )
    : passed(`The ${subject} cannot merge.`);
}

export async function assessWriter({ connection, settings }: Repository, { mode, grants }: Policy): Promise<Outcome> {
  const { site, env } = connection;
  if (!hasWriterCredential(env)) {
    return mode === 'enforce' && grants.length > 0
      ? unknown(
          'writer-unseen',
          "The writer's credential is not set here, so it was not tried.",
          noWriterCredential().next,
        )
      : skipped('Nothing merges unattended, so no writer is needed.');
  }
  try {
    const credential = await credentialSource(site, env)();
    const canMerge = await (await connectSettings({ site, env, credential })).canMerge();
    const next = 'Give the writer an account or app of its own, which may merge.';
    const problems = [
      credential.token === connection.credential.token &&
        failed('writer-is-reader', 'The writer and the reader share one token.', next),
      !canMerge && failed('writer-cannot-merge', `The writer cannot merge into ${settings.branch}.`, next),
    ].filter((problem) => problem !== false);
    return problems.length > 0 ? allOf(problems) : passed(`The writer can merge into ${settings.branch}.`);
  } catch (error) {
    if (!(error instanceof HeadlockError)) throw error;
    return error instanceof ForgeError
      ? unknown('writer-unseen', error.message, error.next)
      : failed('writer-cannot-merge', error.message, error.next);
  }
}
