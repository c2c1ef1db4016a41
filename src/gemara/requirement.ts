import { HeadlockError } from '../core/errors.ts';
import { nearestWord } from '../core/text/suggest.ts';
import { quotedId } from './references.ts';
import { type ControlCatalog, type PlacedRequirement, requirementsOf } from './schemas/control-catalog.ts';

/** An assessment requirement with its control, in whatever lifecycle state. Throws unless exactly one has the id. */
export function findRequirement(catalog: ControlCatalog, id: string): PlacedRequirement {
  const all = requirementsOf(catalog);
  const [found, ...others] = all.filter(({ requirement }) => requirement.id === id);
  const subject = `The catalog ${quotedId(catalog.metadata.id)}`;
  // Gemara lets requirements share an id, and picking one of them could pick the weaker.
  if (others.length > 0) {
    throw new HeadlockError(
      `${subject} has more than one assessment requirement ${quotedId(id)}.`,
      'Give each requirement in the catalog an id of its own.',
    );
  }
  if (found) return found;
  const ids = all.map(({ requirement }) => requirement.id);
  throw new HeadlockError(`${subject} has no assessment requirement ${quotedId(id)}.`, adviceFor(id, ids));
}

function adviceFor(typed: string, ids: readonly string[]): string {
  const byLowerCase = new Map(ids.map((id) => [id.toLowerCase(), id]));
  const nearest = byLowerCase.get(nearestWord(typed, [...byLowerCase.keys()]) ?? '');
  return nearest ? `Did you mean ${quotedId(nearest)}?` : "Use an id from a control's assessment-requirements.";
}
