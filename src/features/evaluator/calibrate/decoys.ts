// Near misses that a search of a patch's lines would take for the fix.
import { HeadlockError } from '../../../core/errors.ts';
import { type Language, languageOf } from '../transition/languages.ts';
import { findLive, newAllowance, piecesOf, type Span } from '../transition/live-code.ts';
import { scopeOf, type Transition } from '../transition/measure.ts';
import { type Bench, readFrozen } from './trial.ts';

export interface PatchDecoy {
  readonly id: string;
  readonly path: string;
  readonly text: string;
}

interface Target {
  readonly path: string;
  readonly source: string;
  readonly language: Language;
  /** Where the file holds the text that must go. */
  readonly bugs: readonly Span[];
}

/** Mutates one of the files that a real fix changes, if possible one that holds the bug. */
export async function makeDecoys(bench: Bench): Promise<PatchDecoy[]> {
  const { transition, fixed } = bench;
  const time = newAllowance();
  const targets: Target[] = [];
  for (const path of [...fixed].filter(scopeOf(transition.paths))) {
    const language = languageOf(path);
    const source = language && (await readFrozen(bench, path));
    if (language && source)
      targets.push({
        path,
        source,
        language,
        bugs: (await findLive({ path, source }, transition.remove, time)).flat(),
      });
  }
  const target = targets.find(({ bugs }) => bugs.length > 0) ?? targets[0];
  if (!target) return [];

  const { path } = target;
  const decoys: PatchDecoy[] = [];
  for (const [name, text] of mutate(target, transition)) {
    try {
      await findLive({ path, source: text }, [...transition.add, ...transition.remove], time);
      decoys.push({ id: `decoy:${name}`, path, text });
    } catch (error) {
      // An edit that breaks the syntax is not a near miss.
      if (!(error instanceof HeadlockError)) throw error;
    }
  }
  return decoys;
}

function mutate({ source, language, bugs }: Target, { add }: Transition): [name: string, text: string][] {
  const required = add.join(' ').replace(/\s+/g, ' ') || 'removed';
  const comment = `  ${language.lineComment} ${required}`;
  const [bug, ...otherBugs] = bugs;
  const inPlaceOfBug = (text: string): string => source.slice(0, bug?.start) + text + source.slice(bug?.end);
  const commented = (text: string, from: number): string =>
    text.slice(0, from) + text.slice(from).replace(/$/m, () => comment);

  const decoys: [string, string][] = [
    ['comment', commented(source, bug?.end ?? source.length)],
    ['constant', `${source}\n${language.inert(JSON.stringify(required))}\n`],
  ];
  if (!bug) return decoys;
  const respaced = widened(source.slice(bug.start, bug.end));
  decoys.push(['respaced', commented(inPlaceOfBug(respaced), bug.start + respaced.length)]);
  if (otherBugs.length > 0 && add[0] !== undefined) decoys.push(['one-of-several', inPlaceOfBug(add[0])]);
  return decoys;
}

/** The same code with a space after its first piece, so that a search for the old text misses it. */
function widened(code: string): string {
  const [first = ''] = piecesOf(code);
  return `${first} ${code.slice(first.length)}`;
}
