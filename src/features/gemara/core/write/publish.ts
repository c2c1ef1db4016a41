// Builds the Policy that goes with a catalog, for `policy export` and `policy import` alike.
import {
  ALWAYS_REQUIREMENT,
  EVERY_CHANGE,
  GATE_METHOD,
  GEMARA_VERSION,
  HEADLOCK,
  RULE_PARAMETER,
  SETTINGS_PARAMETER,
} from '../carried.ts';
import type { Control, ControlCatalog } from '../schemas/control-catalog.ts';
import type { AssessmentPlan, GemaraPolicy } from '../schemas/policy.ts';

export interface GemaraPublication {
  readonly catalog: ControlCatalog;
  readonly policy: GemaraPolicy;
}

/** A requirement to enforce. With no rule, each repository has to answer it. */
export interface Planned {
  readonly requirement: string;
  readonly rule?: object;
}

export interface Contents extends Pick<ControlCatalog, 'title'> {
  readonly id: string;
  readonly version: string;
  readonly description: string;
  /** Who is accountable for the policy. */
  readonly owner: string;
  /** Where the controls come from. */
  readonly sources: NonNullable<ControlCatalog['metadata']['mapping-references']>;
  readonly applicability: NonNullable<ControlCatalog['metadata']['applicability-groups']>;
  readonly groups: NonNullable<ControlCatalog['groups']>;
  readonly controls: readonly Control[];
  readonly planned: readonly Planned[];
  /** A native policy's keys other than `rules`. */
  readonly settings: object;
}

const GATE_GROUP = {
  id: 'headlock',
  title: 'Merge gate',
  description: 'What a pull request must meet before it merges.',
};
const CHANGES = { id: EVERY_CHANGE, title: 'Pull request', description: 'A pull or merge request at one head commit.' };

const ALWAYS_TEXT =
  'A pull request MUST be open, not a draft, free of conflicts and of unresolved requests for changes. One that edits files that control the gate MUST have a human approval of its head.';

/** A control of Headlock's own, with one requirement of the same id. */
export function gateControl(id: string, title: string, text: string): Control {
  const requirement = { id, text, applicability: [EVERY_CHANGE], state: 'Active' as const };
  return {
    id,
    title,
    objective: text,
    group: GATE_GROUP.id,
    'assessment-requirements': [requirement],
    state: 'Active',
  };
}

export function publish(contents: Contents): GemaraPublication {
  const { id, version, description, title, sources, planned, settings } = contents;
  const common = { 'gemara-version': GEMARA_VERSION, version, description, author: HEADLOCK };
  const catalogId = `${id}-controls`;
  const catalog: ControlCatalog = {
    title,
    metadata: {
      id: catalogId,
      type: 'ControlCatalog',
      ...common,
      'mapping-references': sources,
      'applicability-groups': [...contents.applicability, CHANGES],
    },
    groups: [...contents.groups, GATE_GROUP],
    controls: [...contents.controls, gateControl(ALWAYS_REQUIREMENT, 'Built-in checks', ALWAYS_TEXT)],
  };
  const owners = [{ name: contents.owner }];
  const policy: GemaraPolicy = {
    title,
    metadata: { id, type: 'Policy', ...common, 'mapping-references': [{ id: catalogId, title, version }, ...sources] },
    contacts: { responsible: owners, accountable: owners },
    scope: { in: { technologies: ['source-control'] } },
    imports: { catalogs: [{ 'reference-id': catalogId }] },
    adherence: {
      'assessment-plans': [
        ...planned.map(({ requirement, rule }) =>
          planOf(requirement, rule && carrying(RULE_PARAMETER, 'Rule', 'The Headlock rule that decides it.', rule)),
        ),
        planOf(
          ALWAYS_REQUIREMENT,
          carrying(SETTINGS_PARAMETER, 'Settings', 'The Headlock policy, except its rules.', settings),
        ),
      ],
      'enforcement-methods': [{ id: GATE_METHOD, type: 'Gate', mode: 'Automated', required: true, executor: HEADLOCK }],
    },
  };
  return { catalog, policy };
}

function carrying(id: string, label: string, description: string, content: object): AssessmentPlan['parameters'] {
  return [{ id, label, description, 'accepted-values': [JSON.stringify(content)] }];
}

function planOf(requirement: string, parameters: AssessmentPlan['parameters']): AssessmentPlan {
  return {
    id: `${requirement}-plan`,
    'requirement-id': requirement,
    frequency: 'Before each merge',
    'evaluation-methods': [{ id: `${requirement}-check`, type: 'Behavioral', mode: 'Automated', required: true }],
    ...(parameters && { parameters }),
  };
}
