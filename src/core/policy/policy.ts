import { sha256 } from '../digest.ts';
import { InvalidDocument } from '../document/problems.ts';
import { unobserved } from '../evidence/part.ts';
import type { Sha } from '../evidence/sha.ts';
import { type Outcome, unknown, unseen } from '../result.ts';
import type { Agents, Requirement } from '../rules/rule.ts';
import type { Conditions } from './conditions.ts';
import { type FloorReader, type Floors, resolveFloors, textsByDigest } from './floors.ts';
import { readLayer, readPolicyDocument } from './layer.ts';
import { type Needs, needsOf } from './needs.ts';
import type { Grant, Pin, PolicyFile, Waiver } from './schema.ts';
import type { PolicySource } from './source.ts';

export const POLICY_CODES = {
  'policy-invalid': 'The policy file is not valid.',
  'requirement-unanswered': "A floor requires something that no rule's `satisfies` answers.",
};

export interface Rule {
  readonly id: string;
  readonly when?: Conditions;
  readonly satisfies?: readonly string[];
  /** The floor that it comes from. */
  readonly floor?: string;
  readonly requirement: Requirement;
  /** Empty for a floor's rule, and for one that answers a floor's requirement. */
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

/** A policy with its floors, ready for `decide`. */
export interface Policy {
  readonly identity: PolicyIdentity;
  readonly source: PolicySource;
  readonly mode: 'shadow' | 'enforce';
  readonly rules: readonly Rule[];
  readonly grants: readonly Grant[];
  readonly agents: Agents;
  /** The requirement ids that floors demand. */
  readonly requires: readonly string[];
  readonly needs: Needs;
  /** Why it cannot be used in full. Any of these makes every verdict a hold. */
  readonly faults: readonly Outcome[];
  /** Set where its own file is at fault. */
  readonly invalid?: InvalidDocument;
}

const NO_FLOORS: Floors = { layers: [], pins: [], faults: [] };

/**
 * Never fails for what the source holds: a policy that cannot be read or used becomes one that holds everything.
 * Floors come from the source itself unless `reader` can fetch them.
 */
export async function compilePolicy(source: PolicySource, reader: Partial<FloorReader> = {}): Promise<Policy> {
  if (!source.text.observed) return assemble(source, null, NO_FLOORS, [unseen(source.path, source.text)]);
  try {
    const file = await readLayer(readPolicyDocument(source.text.value, source.path));
    const stored: FloorReader['fetch'] = async (pin) =>
      source.pinned[pin.sha256] ?? unobserved('it is not stored with the policy');
    const floors = await resolveFloors(file.extends, { fetch: reader.fetch ?? stored, translate: reader.translate });
    return assemble(source, file, floors, floors.faults);
  } catch (error) {
    if (!(error instanceof InvalidDocument)) throw error;
    const fault = unknown(
      'policy-invalid',
      error.message.replaceAll('\n', ' '),
      `Mend ${source.path}. Try it with: headlock policy lint`,
    );
    return { ...assemble(source, null, NO_FLOORS, [fault]), invalid: error };
  }
}

/** A floor adds rules, requirements and agents, which only tighten. It brings no mode, grant or waiver. */
function assemble(source: PolicySource, own: PolicyFile | null, floors: Floors, faults: readonly Outcome[]): Policy {
  const files = [...floors.layers.map(({ file }) => file), ...(own ? [own] : [])];
  const requires = [...new Set(files.flatMap((file) => file.requires))];
  const waiversOf = ({ id, satisfies }: PolicyFile['rules'][number]): Waiver[] =>
    satisfies?.some((answered) => requires.includes(answered))
      ? []
      : (own?.waivers.filter((waiver) => waiver.rules.includes(id)) ?? []);
  const rules: Rule[] = [
    ...floors.layers.flatMap(({ name, file }) => file.rules.map((rule) => ({ ...rule, floor: name, waivers: [] }))),
    ...(own?.rules.map((rule) => ({ ...rule, waivers: waiversOf(rule) })) ?? []),
  ];
  const grants = own?.grants ?? [];
  const needs = needsOf(
    rules,
    grants,
    floors.pins.map(({ pin }) => pin),
  );
  const { origin, path, commit, text } = source;
  return {
    identity: {
      origin,
      path,
      commit,
      sha256: text.observed ? sha256(text.value) : null,
      floors: floors.pins.map(({ pin }) => pin),
    },
    source: { ...source, pinned: textsByDigest(floors) },
    mode: own?.mode ?? 'shadow',
    rules,
    grants,
    agents: agentsOf(files, needs),
    requires,
    needs,
    faults: [...faults, ...unanswered(requires, rules)],
  };
}

/** An account that a `review` rule reads is a machine, even on a forge that has no bot accounts. */
function agentsOf(files: readonly PolicyFile[], { reviewers }: Needs): Agents {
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
    `Add "satisfies: ${id}" to the rule that enforces it.`,
  );
}
