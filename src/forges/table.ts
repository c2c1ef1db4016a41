import { HeadlockError } from '../core/errors.ts';
import type { Evidence, ForgeName, StoredEvidence } from '../core/evidence/evidence.ts';
import { listOf } from '../core/text/phrases.ts';
import { gitea } from './gitea/index.ts';
import { github } from './github/index.ts';
import { gitlab } from './gitlab/index.ts';
import type { Forge } from './provider.ts';

export const FORGES: readonly [Forge, ...Forge[]] = [github, gitlab, gitea];

/** The forge to assume where nothing names one. */
export const [DEFAULT_FORGE] = FORGES;

/** The forge of a site or a pull request. */
export function forgeOf({ forge: name }: { readonly forge: ForgeName }): Forge {
  const forge = FORGES.find((each) => each.name === name);
  if (forge) return forge;
  throw new HeadlockError(
    `This Headlock knows no forge named ${JSON.stringify(name)}.`,
    `The known forges are ${listOf(FORGES.map((each) => each.name))}. Correct the name, or upgrade Headlock.`,
  );
}

/** Evidence of release 0.1, and evidence that a program builds, gets the capabilities of the forge that it names. */
export function withCapabilities(evidence: StoredEvidence): Evidence {
  return { ...evidence, capabilities: evidence.capabilities ?? forgeOf(evidence.change).capabilities };
}
