import { ALWAYS_NEEDED } from '../always/index.ts';
import { gateFiles, type GateFiles } from '../always/gate-files.ts';
import type { ChangedFile, PartName } from '../evidence/evidence.ts';
import { type Demands, flatten, type Requirement, type RuleKind } from '../rules/rule.ts';
import { type Conditions, conditionDemands, permittingDemands } from './conditions.ts';
import type { Grant, Pin, Waiver } from './schema.ts';
import { waiverDemands } from './waivers.ts';

/** What must be collected to decide under a policy. */
export interface Needs {
  readonly parts: ReadonlySet<PartName>;
  /** The lower-case logins whose posts are read. Others' text is not kept. */
  readonly reviewers: ReadonlySet<string>;
  /** A post that holds one of these is read too. */
  readonly postMarkers: readonly string[];
  readonly outputsOf: ReadonlySet<string>;
  /** In lower case. */
  readonly teams: readonly string[];
  readonly waiverLabels: readonly string[];
  /** Whether something limits the lines changed, so that a count of no lines is worth proving. */
  readonly countsLines: boolean;
  /** Whether the writer updates branches, so that reviews are followed across its updates. */
  readonly followsUpdates: boolean;
  readonly needsFileKinds: (files: readonly ChangedFile[]) => boolean;
  readonly gateFiles: GateFiles;
  /** The options of every use of one rule kind, nested uses too. */
  readonly usesOf: <Options>(rule: RuleKind<Options, never> | RuleKind<Options>) => Options[];
}

interface RuleLike {
  readonly when?: Conditions;
  readonly requirement: Requirement;
  readonly waivers: readonly Waiver[];
}

export function needsOf(
  rules: readonly RuleLike[],
  grants: readonly Grant[],
  pins: readonly Pin[],
  editors: readonly string[],
  followsUpdates: boolean,
): Needs {
  const requirements = rules.flatMap((rule) => flatten(rule.requirement));
  const demands: Demands[] = [
    { parts: ALWAYS_NEEDED },
    ...requirements.flatMap(({ rule, options }) => [{ parts: rule.needs }, rule.demands?.(options) ?? {}]),
    ...rules.flatMap(({ when = [], waivers }) => [conditionDemands(when), ...waivers.map(waiverDemands)]),
    ...grants.map(({ when = [] }) => permittingDemands(when)),
  ];
  const every = <Key extends 'parts' | 'files' | 'reviewers' | 'postMarkers' | 'outputsOf' | 'teams'>(
    key: Key,
  ): NonNullable<Demands[Key]>[number][] =>
    demands.flatMap((demand): readonly NonNullable<Demands[Key]>[number][] => demand[key] ?? []);
  const teams = [...new Set(every('teams').map((team) => team.toLowerCase()))];
  return {
    parts: new Set([...every('parts'), ...(teams.length > 0 ? (['teams'] as const) : [])]),
    reviewers: new Set(every('reviewers')),
    postMarkers: every('postMarkers'),
    outputsOf: new Set(every('outputsOf')),
    teams,
    waiverLabels: rules.flatMap(({ waivers }) => waivers.map(({ label }) => label)),
    countsLines: demands.some(({ countsLines }) => countsLines),
    followsUpdates,
    needsFileKinds: (files) => demands.some(({ fileKindsIf }) => fileKindsIf?.(files)),
    gateFiles: gateFiles(every('files'), pins, editors),
    usesOf: <Options>(kind: object) =>
      requirements.filter(({ rule }) => rule === kind).map(({ options }) => options as Options),
  };
}
