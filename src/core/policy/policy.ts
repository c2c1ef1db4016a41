import { sha256 } from '../digest.ts';
import { InvalidDocument } from '../document/problems.ts';
import type { YamlDocument } from '../document/yaml.ts';
import { unobserved } from '../evidence/part.ts';
import type { Sha } from '../evidence/sha.ts';
import { type Outcome, unknown, unseen } from '../result.ts';
import type { Agents, Requirement } from '../rules/rule.ts';
import { listOf } from '../text/phrases.ts';
import type { Conditions } from './conditions.ts';
import { type BasePolicyReader, type BasePolicies, resolveBasePolicies, textsByDigest } from './base-policies.ts';
import { readLayer, readPolicyDocument } from './layer.ts';
import { type Needs, needsOf } from './needs.ts';
import { type Grant, LandingMode, type Pin, PolicyFile, QueueSettings, type Waiver } from './schema.ts';
import { BUILT_IN_POLICY, POLICY_PATH, type PolicySource } from './source.ts';

export const POLICY_CODES = {
  'policy-invalid': 'The policy file is not valid, or is there under both extensions.',
  'policy-misplaced': 'There is no policy, but a file with nearly its name or place, such as `.github/headlock.yml`.',
  'requirement-unanswered': "A base policy requires something that no rule's `satisfies` answers.",
};

export interface Rule {
  readonly id: string;
  readonly when?: Conditions;
  readonly satisfies?: readonly string[];
  /** The base policy that it comes from. */
  readonly floor?: string;
  readonly requirement: Requirement;
  /** Empty for a base policy's rule, and for one that answers a base policy's requirement. */
  readonly waivers: readonly Waiver[];
}

/** Names the exact bytes behind a decision. */
export interface PolicyIdentity {
  readonly origin: PolicySource['origin'];
  readonly path: string;
  readonly commit: Sha | null;
  /** Null if the file could not be read. */
  readonly sha256: string | null;
  readonly floors: readonly Pin[];
}

/** A policy with its base policies, ready for `decide`. */
export interface Policy {
  readonly identity: PolicyIdentity;
  readonly source: PolicySource;
  readonly mode: 'shadow' | 'enforce';
  readonly landing: LandingMode;
  readonly queue: QueueSettings;
  readonly rules: readonly Rule[];
  readonly grants: readonly Grant[];
  readonly agents: Agents;
  /** The requirement ids that base policies demand. */
  readonly requires: readonly string[];
  readonly needs: Needs;
  /** Why it cannot be used in full. Any of these makes every verdict a hold. */
  readonly faults: readonly Outcome[];
  /** Set where its own file is at fault. */
  readonly invalid?: InvalidDocument;
  /**
   * Set if the policy may be unable to judge a fix of its own file: the built-in rules, which judge the fix instead.
   */
  readonly repairRules?: readonly Rule[];
  /** Set on the policy that judges such a pull request. */
  readonly isRepair?: true;
}

const NO_BASE_POLICIES: BasePolicies = { layers: [], pins: [], faults: [] };

/**
 * Never fails for what the source holds: a policy that cannot be read or used becomes one that holds everything.
 * Base policies come from the source itself unless `reader` can fetch them.
 */
export async function compilePolicy(source: PolicySource, reader: Partial<BasePolicyReader> = {}): Promise<Policy> {
  if (!source.text.observed) return assemble(source, null, NO_BASE_POLICIES, [unseen(source.path, source.text)]);
  let document: YamlDocument | undefined;
  try {
    document = readPolicyDocument(source.text.value, source.path);
    if (source.rivals && source.origin !== 'built-in') throw bothExtensions(source.path, source.rivals);
    const file = await readLayer(document);
    const stored: BasePolicyReader['fetch'] = async (pin) =>
      source.pinned[pin.sha256] ?? unobserved('it is not stored with the policy');
    const bases = await resolveBasePolicies(file.extends, {
      fetch: reader.fetch ?? stored,
      translate: reader.translate,
    });
    return await assemble(source, file, bases, source.rivals ? [misplaced(source.rivals)] : bases.faults);
  } catch (error) {
    if (!(error instanceof InvalidDocument)) throw error;
    const fault = unknown(
      'policy-invalid',
      error.message.replaceAll('\n', ' '),
      'Fix it in a pull request that changes nothing else. Try it with: headlock policy lint',
    );
    const policy = await assemble(source, null, NO_BASE_POLICIES, [fault]);
    // An agent's approval must not pass for a person's on the fix, so its account is kept where it can be read.
    const agents = PolicyFile.pick({ agents: true }).strip().safeParse(document?.data).data?.agents ?? [];
    return { ...policy, agents: agentsOf([{ agents }], policy.needs), invalid: error };
  }
}

export function bothExtensions(file: string, rivals: readonly string[]): InvalidDocument {
  const message = `${listOf(rivals)} is there too, and only one can be the policy.`;
  return new InvalidDocument([{ file, line: 1, column: 1, message, suggestion: 'Delete one of them.' }]);
}

function misplaced(paths: readonly string[]): Outcome {
  return unknown(
    'policy-misplaced',
    `${listOf(paths)} is not read: the policy must be ${POLICY_PATH}, at the root.`,
    `Rename it to ${POLICY_PATH}, or add that file, in a pull request that changes nothing else.`,
  );
}

/** There are none while something is unreadable: the policy's rules may be valid, and an outage must not lift them. */
async function repairRulesFor(
  source: PolicySource,
  rules: readonly Rule[],
  faults: readonly Outcome[],
): Promise<Rule[] | undefined> {
  const isLasting = ({ failure }: Outcome): boolean => failure === undefined || failure === 'invalid';
  const judgesAll = faults.length === 0 && rules.some(({ when }) => !when);
  if (!source.text.observed || judgesAll || !faults.every(isLasting)) return undefined;
  if (source.origin === 'built-in') return [];
  const builtIn = await readLayer(readPolicyDocument(BUILT_IN_POLICY, POLICY_PATH));
  const idOf = (id: string): string => (rules.some((rule) => rule.id === id) ? `built-in:${id}` : id);
  return builtIn.rules.map((rule) => ({ ...rule, id: idOf(rule.id), waivers: [] }));
}

/**
 * A base policy adds rules, requirements and agents, which only tighten. It brings no mode, grant, waiver or editor.
 */
async function assemble(
  source: PolicySource,
  own: PolicyFile | null,
  bases: BasePolicies,
  found: readonly Outcome[],
): Promise<Policy> {
  const files = [...bases.layers.map(({ file }) => file), ...(own ? [own] : [])];
  const requires = [...new Set(files.flatMap((file) => file.requires))];
  const waiversOf = ({ id, satisfies }: PolicyFile['rules'][number]): Waiver[] =>
    satisfies?.some((answered) => requires.includes(answered))
      ? []
      : (own?.waivers.filter((waiver) => waiver.rules.includes(id)) ?? []);
  const rules: Rule[] = [
    ...bases.layers.flatMap(({ name, file }) => file.rules.map((rule) => ({ ...rule, floor: name, waivers: [] }))),
    ...(own?.rules.map((rule) => ({ ...rule, waivers: waiversOf(rule) })) ?? []),
  ];
  const grants = own?.grants ?? [];
  const faults = [...found, ...unanswered(requires, rules)];
  const repairRules = await repairRulesFor(source, rules, faults);
  const needs = needsOf(
    [...rules, ...(repairRules ?? [])],
    grants,
    bases.pins.map(({ pin }) => pin),
    own?.['gate-editors'] ?? [],
    own?.mode === 'enforce' && own.landing === 'update' && grants.length > 0,
  );
  const { origin, path, commit, text } = source;
  return {
    identity: {
      origin,
      path,
      commit,
      sha256: text.observed ? sha256(text.value) : null,
      floors: bases.pins.map(({ pin }) => pin),
    },
    source: { ...source, pinned: textsByDigest(bases) },
    mode: own?.mode ?? 'shadow',
    landing: LandingMode.parse(own?.landing),
    queue: own?.queue ?? QueueSettings.parse({}),
    rules,
    grants,
    agents: agentsOf(files, needs),
    requires,
    needs,
    faults,
    ...(repairRules && { repairRules }),
  };
}

/** An account that a `review` rule reads is a machine, even on a forge that has no bot accounts. */
function agentsOf(files: readonly Pick<PolicyFile, 'agents'>[], { reviewers }: Needs): Agents {
  const agents = new Map<string, readonly string[]>([...reviewers].map((login) => [login, []]));
  for (const { account, operators } of files.flatMap((file) => file.agents)) {
    agents.set(account, [...(agents.get(account) ?? []), ...operators]);
  }
  return agents;
}

function unanswered(requires: readonly string[], rules: readonly Rule[]): Outcome[] {
  return requires.filter((id) => !rules.some((rule) => rule.satisfies?.includes(id))).map(unansweredRequirement);
}

export function unansweredRequirement(id: string): Outcome {
  return unknown(
    'requirement-unanswered',
    `No rule answers the requirement ${id}.`,
    `Add "satisfies: ${id}" to the rule that enforces it, in a pull request that changes only the policy.`,
  );
}
