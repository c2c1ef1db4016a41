import { type KeyProblem, formatKeyPath, type KeyPath } from '../../../../core/document/problems.ts';
import { listOf, truncated } from '../../../../core/text/phrases.ts';

export function quotedId(id: string): string {
  return JSON.stringify(truncated(id, 60));
}

/** A finding for each entry whose id an earlier entry has taken. */
export function repeatedIds(entries: readonly { readonly id: string }[] | undefined, list: KeyPath): KeyProblem[] {
  const taken = new Set<string>();
  return (entries ?? []).flatMap(({ id }, index) => {
    const isRepeat = taken.has(id);
    taken.add(id);
    if (!isRepeat) return [];
    const message = `The id ${quotedId(id)} is used more than once in ${formatKeyPath(list)}.`;
    return [{ path: [...list, index, 'id'], message, suggestion: 'Give each entry an id of its own.' }];
  });
}

/** A check that a reference names one of the ids that `list` declares. */
export function declaredIn(list: string, ids: readonly string[]): (id: string, path: KeyPath) => KeyProblem[] {
  const declared = new Set(ids);
  const suggestion = `Declare it there, or use an id that is: ${listOf(ids.map(quotedId), 8)}.`;
  return (id, path) =>
    declared.has(id) ? [] : [{ path, message: `${quotedId(id)} is not declared in ${list}.`, suggestion }];
}
