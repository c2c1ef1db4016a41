import * as z from 'zod';
import { type KeyProblem, formatKeyPath, type KeyPath } from '../../../../core/document/problems.ts';
import { declaredIn, quotedId, repeatedIds } from '../read/references.ts';
import { ArtifactMapping, EntryMapping, MultiEntryMapping } from './mappings.ts';
import { Groups, Metadata } from './metadata.ts';
import { OptionalText, someOf, Text, Texts } from './values.ts';

const lifecycle = {
  state: z.enum(['Active', 'Draft', 'Deprecated', 'Retired']).default('Active'),
  'replaced-by': EntryMapping.optional(),
};

const AssessmentRequirement = z.strictObject({
  id: Text,
  text: Text,
  applicability: Texts,
  recommendation: OptionalText,
  ...lifecycle,
});
export type AssessmentRequirement = z.infer<typeof AssessmentRequirement>;

const Control = z.strictObject({
  id: Text,
  title: Text,
  objective: Text,
  group: Text,
  'assessment-requirements': someOf(AssessmentRequirement),
  guidelines: someOf(MultiEntryMapping).optional(),
  threats: someOf(MultiEntryMapping).optional(),
  ...lifecycle,
});
export type Control = z.infer<typeof Control>;

export const ControlCatalog = z.strictObject({
  title: Text,
  metadata: Metadata.extend({ type: z.literal('ControlCatalog') }),
  groups: Groups.optional(),
  extends: z.array(ArtifactMapping).optional(),
  imports: someOf(MultiEntryMapping).optional(),
  controls: someOf(Control).optional(),
});
export type ControlCatalog = z.infer<typeof ControlCatalog>;

export function controlCatalogFindings(catalog: ControlCatalog): KeyProblem[] {
  return [
    ...repeatedIds(catalog.groups, ['groups']),
    ...repeatedIds(catalog.controls, ['controls']),
    ...missingDeclarations(catalog),
    ...undeclaredGroups(catalog),
    ...undeclaredApplicability(catalog),
    ...retiredRecommendations(catalog),
  ];
}

function missingDeclarations(catalog: ControlCatalog): KeyProblem[] {
  const needs = (key: keyof ControlCatalog, list: KeyPath, declared: unknown, fields: string): KeyProblem[] => {
    if (catalog[key] === undefined || declared !== undefined) return [];
    const message = `A catalog with ${key} needs ${formatKeyPath(list)}.`;
    return [{ path: list, message, suggestion: `Add that list, and give each entry ${fields}.` }];
  };
  const { 'applicability-groups': applicability, 'mapping-references': references } = catalog.metadata;
  const groupFields = 'an id, a title and a description';
  return [
    ...needs('controls', ['groups'], catalog.groups, groupFields),
    ...needs('controls', ['metadata', 'applicability-groups'], applicability, groupFields),
    ...(['extends', 'imports'] as const).flatMap((key) =>
      needs(key, ['metadata', 'mapping-references'], references, 'an id, a title and a version'),
    ),
  ];
}

function undeclaredGroups({ groups, controls = [] }: ControlCatalog): KeyProblem[] {
  if (!groups) return [];
  const ids = groups.map(({ id }) => id);
  const check = declaredIn('groups', ids);
  return controls.flatMap(({ group }, index) => check(group, ['controls', index, 'group']));
}

function undeclaredApplicability(catalog: ControlCatalog): KeyProblem[] {
  const ids = catalog.metadata['applicability-groups']?.map(({ id }) => id);
  if (!ids) return [];
  const check = declaredIn('metadata.applicability-groups', ids);
  return requirementsOf(catalog).flatMap(({ requirement, path }) =>
    requirement.applicability.flatMap((id, index) => check(id, [...path, 'applicability', index])),
  );
}

function retiredRecommendations(catalog: ControlCatalog): KeyProblem[] {
  return requirementsOf(catalog)
    .filter(({ requirement }) => requirement.state === 'Retired' && requirement.recommendation !== undefined)
    .map(({ requirement, path }) => ({
      path: [...path, 'recommendation'],
      message: `The requirement ${quotedId(requirement.id)} is retired, so it cannot have a recommendation.`,
      suggestion: 'Remove the recommendation, or change the state.',
    }));
}

export interface PlacedRequirement {
  readonly control: Control;
  readonly requirement: AssessmentRequirement;
  readonly path: KeyPath;
}

export function requirementsOf({ controls = [] }: ControlCatalog): PlacedRequirement[] {
  return controls.flatMap((control, controlIndex) =>
    control['assessment-requirements'].map((requirement, index) => ({
      control,
      requirement,
      path: ['controls', controlIndex, 'assessment-requirements', index],
    })),
  );
}
