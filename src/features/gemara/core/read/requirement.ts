import { HeadlockError } from '../../../../core/errors.ts';
import { nearestWord } from '../../../../core/text/suggest.ts';
import { quotedId } from './references.ts';
import { type ControlCatalog, type PlacedRequirement, requirementsOf } from '../schemas/control-catalog.ts';

export interface CataloguedRequirement extends PlacedRequirement {
  readonly catalog: ControlCatalog;
}

/** Gemara lets requirements share an id, so an id may have several. */
export type RequirementIndex = ReadonlyMap<string, readonly CataloguedRequirement[]>;

export function indexRequirements(catalogs: readonly ControlCatalog[]): RequirementIndex {
  const index = new Map<string, CataloguedRequirement[]>();
  for (const catalog of catalogs) {
    for (const placed of requirementsOf(catalog)) {
      const sharing = index.get(placed.requirement.id) ?? [];
      sharing.push({ ...placed, catalog });
      index.set(placed.requirement.id, sharing);
    }
  }
  return index;
}

/** An assessment requirement with its control, in whatever lifecycle state. Throws unless exactly one has the id. */
export function findRequirement(index: RequirementIndex, id: string): CataloguedRequirement {
  const [found, ...others] = index.get(id) ?? [];
  // Picking one of them could pick the weaker.
  if (others.length > 0) {
    throw new HeadlockError(
      `There is more than one assessment requirement ${quotedId(id)}.`,
      'Give each requirement in the catalogs an id of its own.',
    );
  }
  if (found) return found;
  throw new HeadlockError(`No imported catalog has the requirement ${quotedId(id)}.`, adviceFor(id, [...index.keys()]));
}

function adviceFor(typed: string, ids: readonly string[]): string {
  const byLowerCase = new Map(ids.map((id) => [id.toLowerCase(), id]));
  const nearest = byLowerCase.get(nearestWord(typed, [...byLowerCase.keys()]) ?? '');
  return nearest ? `Did you mean ${quotedId(nearest)}?` : "Use an id from a control's assessment-requirements.";
}
