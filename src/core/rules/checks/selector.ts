import * as z from 'zod';
import type { Check, RequiredCheck } from '../../evidence/evidence.ts';
import { Name } from '../../policy/values.ts';
import { expandBraces, starGlob } from '../../text/glob.ts';
import { type Matcher, wildcard } from '../../text/wildcard.ts';

/** The commit status that Headlock publishes. */
export const GATE_STATUS = 'headlock';

/**
 * A status belongs to a commit. This one applies only to pull requests into one branch, and is set if that branch
 * requires it.
 */
export function boundStatus(base: string): string {
  return `${GATE_STATUS}/${base}`;
}

export function requiresBoundStatus(required: readonly RequiredCheck[], base: string): boolean {
  return required.some(({ name }) => name === boundStatus(base));
}

export function hasGateName(name: string): boolean {
  return name === GATE_STATUS || name.startsWith(boundStatus(''));
}

export interface Selector {
  readonly label: string;
  /** The exact name, if it is one. */
  readonly name?: string;
  readonly selects: (check: Check) => boolean;
  /** A required workflow may skip some of its jobs. */
  readonly wholeWorkflow?: true;
  /** Whether a skip will do in a run with no failure: always, or only where another of its jobs succeeded. */
  readonly acceptsSkip?: 'always' | 'if-another-succeeded';
  /** Set where it names the event, and so takes a run that was started by hand. */
  readonly pinsEvent?: true;
  /** The slug or id of the app that must report it. */
  readonly pinnedApp?: string | number;
}

const Pinned = z.strictObject({
  name: Name.describe("The check's name; `*` matches any text."),
  app: z.union([Name, z.int()]).optional().describe("The app's slug or id, or the login that posts the status."),
  workflow: Name.optional().describe("The workflow's file name; on Gitea, its title."),
  event: Name.optional().describe('What started the run, such as `pull_request` or `push`.'),
  'allow-skip': z.boolean().optional().describe('In `require`: it may be skipped, unless a job of its run failed.'),
});

export const Selector: z.ZodType<Selector> = z
  .union([Name.transform((name) => ({ name })), Pinned])
  .transform(selectorOf);

function selectorOf({ name, app, workflow, event, 'allow-skip': allowsSkip }: z.infer<typeof Pinned>): Selector {
  const matches = starGlob(name);
  const isNamed = (check: Check): boolean => matches(check.name) || (check.job !== undefined && matches(check.job));
  const file = workflow?.replace(/^\.\w+\/workflows\//, '');
  const source = [app, file, event].filter((pin) => pin !== undefined).join(', ');
  return {
    label: source ? `${name} (from ${source})` : name,
    name,
    selects: (check) =>
      isNamed(check) &&
      (app === undefined || isFrom(check, app)) &&
      (file === undefined || check.workflow === file) &&
      (event === undefined || check.event === event),
    ...(allowsSkip && { acceptsSkip: 'always' }),
    ...(event !== undefined && { pinsEvent: true }),
    ...(app !== undefined && { pinnedApp: app }),
  };
}

function isFrom(check: Check, app: string | number): boolean {
  return typeof app === 'number' ? check.appId === app : check.app.toLowerCase() === app.toLowerCase();
}

/**
 * The checks that the forge requires, except Headlock's own status, which waits for this verdict. With no `base`,
 * Headlock's status for every base is left out.
 */
export function forgeSelectors(
  required: readonly RequiredCheck[],
  checks: readonly Check[],
  base?: string,
): Selector[] {
  return required.flatMap(({ name, glob, appId, workflow }): Selector[] => {
    if (name === null)
      return [{ label: `workflow ${workflow}`, wholeWorkflow: true, selects: (check) => check.workflow === workflow }];
    const matches = glob ? forgeGlob(name) : (text: string): boolean => text.toLowerCase() === name.toLowerCase();
    const selects = (check: Check): boolean => matches(check.name) && (appId === undefined || check.appId === appId);
    const matched = checks.filter(selects);
    const isOnlyTheGate =
      matched.length > 0
        ? matched.every((check) => check.own)
        : matches(GATE_STATUS) || (base === undefined ? hasGateName(name) : name === boundStatus(base));
    if (isOnlyTheGate) return [];
    const selector: Selector = { label: name, name, selects, acceptsSkip: 'if-another-succeeded' };
    return [appId === undefined ? selector : { ...selector, label: `${name} (from app ${appId})`, pinnedApp: appId }];
  });
}

function forgeGlob(pattern: string): Matcher {
  const choices = (expandBraces(pattern) ?? [pattern]).map(wildcard);
  return (name) => choices.some((matches) => matches(name));
}
