import { HeadlockError } from '../../core/errors.ts';
import type { Facts } from '../../core/evidence/evidence.ts';
import type { Sha } from '../../core/evidence/sha.ts';
import type { TransitionComparison } from './core/evidence.ts';
import type { Needs } from '../../core/policy/needs.ts';
import { transition as rule } from './core/rule/index.ts';
import { keyOf, type TransitionOptions } from './core/rule/options.ts';
import { early, observe, once, valueOf } from '../../forges/collecting.ts';
import type { Collectors } from '../../forges/forge.ts';
import { remembering } from '../../forges/remembering.ts';
import { measure, scopeOf } from './transition/measure.ts';
import { type NamedText, type TransitionPlan, readPlan } from './transition/plan.ts';
import { offered, type Sources } from '../../gate/collect/sources.ts';

/** One comparison of the merge base with the head for each transition that the policy names. */
export async function collectTransitions(
  { reader, reading }: Sources,
  needs: Needs,
  fromForge: Collectors,
): Promise<Facts['transitions']> {
  const { repo, head } = reading.change;
  const mergeBase = early(async () => offered(reading.mergeBase)());
  const specialFiles = early(async () => offered(fromForge.specialFiles)());
  const list = once(async () => offered(reader.listFiles)(head));
  const read = remembering((path: string, commit: Sha) => reader.readFile(repo, path, commit));

  /** At the commit that the policy was read at, so that the pull request cannot bring its own plan. */
  async function readTrusted(name: string): Promise<NamedText> {
    const text = await read(name, valueOf(reading.policyFile).commit);
    if (text === null) throw new HeadlockError(`The default branch has no ${name}.`, 'Commit it, or correct the path.');
    return { name, text };
  }

  async function fetchPlan({ plan, 'work-unit': workUnit }: TransitionOptions): Promise<TransitionPlan | null> {
    if (plan === undefined) return null;
    return readPlan(...(await Promise.all([readTrusted(plan), workUnit ? readTrusted(workUnit) : undefined])));
  }

  async function compare(options: TransitionOptions): Promise<TransitionComparison> {
    const [plan, files] = await Promise.all([fetchPlan(options), offered(fromForge.files)()]);
    const transition = { add: [], remove: [], ...options, ...plan?.transition };
    const isInScope = scopeOf(transition.paths);
    const drifted: string[] = [];
    const [measurement, special] = await Promise.all([
      measure(transition, {
        changed: files.flatMap(({ path, previousPath, status }) =>
          status === 'renamed' && previousPath ? [path, previousPath] : path,
        ),
        list,
        after: (path) => read(path, head),
        async before(path) {
          const base = await mergeBase();
          const [text, frozen] = await Promise.all([read(path, base), read(path, plan?.revision ?? base)]);
          if (text !== frozen) drifted.push(path);
          return text;
        },
      }),
      specialFiles(),
    ]);
    // A forge gives a link's target as its contents, and a target can be spelled like code.
    const link = special.find(({ path, kind }) => kind !== 'mode-change' && isInScope(path));
    if (link) throw new HeadlockError(`${link.path} is a ${link.kind}, not a file.`, 'Leave it out of scope.');
    return {
      ...measurement,
      mergeBase: await mergeBase(),
      plan: plan && { sha256: plan.sha256, revision: plan.revision, drifted: drifted.toSorted() },
    };
  }

  const uses = new Map(needs.usesOf(rule).map((options) => [keyOf(options), options]));
  return Promise.all(
    [...uses].map(async ([key, options]) => ({ transition: key, comparison: await observe(() => compare(options)) })),
  );
}
