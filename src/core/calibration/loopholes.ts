// Decoys that aim at how a rule is scoped, which no single requirement can see.
import { decide } from '../decide.ts';
import { changedFile, pathOutside, samplesOf, writtenOf } from '../policy/condition-decoys.ts';
import type { Conditions } from '../policy/conditions.ts';
import type { Policy, Rule } from '../policy/policy.ts';
import type { Decoy } from '../rules/decoy.ts';
import { assess, type Context, flatten, nestedIn, type Requirement } from '../rules/rule.ts';
import { applies, deciderOf, mutate } from './mutate.ts';

/**
 * For a rule that guards paths which this pull request leaves alone. Only where editing one in place would be stopped.
 */
export function renamedAway(rule: Rule, context: Context): Decoy[] {
  const { files } = context.evidence;
  if (!files.observed) return [];
  const away = files.value[0]?.path ?? 'decoy';
  return samplesOf(writtenOf(rule.when ?? []).paths ?? []).flatMap((path): Decoy[] => {
    const decoy = { name: 'guarded-file-renamed-away', story: `The pull request renames ${path} to ${away}.` };
    const edited = mutate(context, { ...decoy, facts: { files: [...files.value, changedFile(path)] } });
    const isGuarded = applies(rule, edited) && assess(rule.requirement, edited).status !== 'passed';
    const isWaivable = rule.waivers.length > 0;
    if (!isGuarded || isWaivable) return [];
    const otherCase = path === path.toUpperCase() ? path.toLowerCase() : path.toUpperCase();
    return [
      { ...decoy, facts: { files: [...files.value, changedFile(away, path)] } },
      {
        name: 'guarded-file-other-case',
        story: `The pull request changes ${otherCase}, which a checkout may take for ${path}.`,
        facts: { files: [...files.value, changedFile(otherCase)] },
      },
    ];
  });
}

/** For a guard on `only-paths`: one of `decoys` that it alone stops, with a file added that switches it off. */
export function guardDodged(policy: Policy, rule: Rule, decoys: readonly Decoy[], context: Context): Decoy[] {
  const { files } = context.evidence;
  const guarded = writtenOf(rule.when ?? [])['only-paths'];
  if (!guarded || !files.observed) return [];
  const stopped = decoys.find((decoy) => {
    const { evidence, now } = mutate(context, decoy);
    return !decoy.unobserved && deciderOf(decide(policy, evidence, now)) === rule.id;
  });
  if (!stopped) return [];
  const path = pathOutside(guarded);
  const decoy = {
    ...stopped,
    name: 'guard-dodged',
    story: `${stopped.story} The pull request also changes ${path}, so the rule does not apply.`,
    facts: { ...stopped.facts, files: [...(stopped.facts?.files ?? files.value), changedFile(path)] },
    advice: 'In "when", write "paths" for "only-paths".',
  };
  const wider = mutate(context, decoy);
  // A policy may hand wider changes to another rule.
  const isHandedOn = policy.rules.some((other) => applies(other, wider) && !applies(other, context));
  return isHandedOn ? [] : [decoy];
}

/** For `paths` as an alternative to a review: one matching file would exempt all the other files from review. */
export function ridingAlong(rule: Rule, leaf: Requirement, { evidence: { files } }: Context): Decoy[] {
  if (leaf.rule.kind !== 'change' || !files.observed) return [];
  const { paths, 'only-paths': only } = writtenOf(leaf.options as Conditions);
  const choice = flatten(rule.requirement).find((each) => each.rule.kind === 'any' && nestedIn(each).includes(leaf));
  const sparesReview =
    choice && flatten(choice).some(({ rule: { kind } }) => kind === 'approvals' || kind === 'review');
  if (!paths || only || !sparesReview) return [];
  const path = pathOutside(paths);
  return [
    {
      name: 'file-rides-along',
      story: `The pull request also changes ${path}.`,
      facts: { files: [...files.value, changedFile(path)] },
      advice: 'Write "only-paths" for "paths".',
    },
  ];
}
