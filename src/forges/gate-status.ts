import type { Ruling, Verdict } from '../core/decide.ts';
import { GATE_STATUS, hasGateName } from '../core/rules/checks/selector.ts';
import { plainText } from '../core/text/escape.ts';
import { truncated } from '../core/text/phrases.ts';

/** The one commit status that Headlock publishes. */
export interface GateStatus {
  readonly state: string;
  readonly description: string;
  readonly targetUrl: string | null;
}

/** The gate's status on one commit. */
export interface StatusBoard {
  /** The current status, whoever posted it. */
  publishedStatus(): Promise<GateStatus | null>;
  /** The same under another name. Absent where the forge keeps a status for each pull request. */
  readonly publishedAs?: (context: string) => Promise<GateStatus | null>;
  publishStatus(status: GateStatus, context?: string): Promise<void>;
}

const STATES: Readonly<Record<Verdict, string>> = { allow: 'success', wait: 'pending', hold: 'failure' };
const OWN_DESCRIPTION = /^Headlock: (allow|wait|hold)\. /;
const MAX_DESCRIPTION = 140;

export function gateStatusOf({ verdict, results, builtIn }: Ruling, targetUrl: string | null = null): GateStatus {
  const [success, prefix] = builtIn
    ? ['Every rule of the built-in policy passed.', 'Under the built-in policy: ']
    : ['Every rule passed.', ''];
  const reason = verdict === 'allow' ? success : prefix + (results[0]?.message ?? '');
  // GitHub refuses a description with characters beyond the basic plane.
  const text = plainText(`Headlock: ${verdict}. ${reason}`).replace(/[\u{10000}-\u{10FFFF}\uD800-\uDFFF]/gu, '?');
  return { state: STATES[verdict], description: truncated(text, MAX_DESCRIPTION), targetUrl };
}

/**
 * A status is Headlock's own if the account that is reading posted it, or if it is one of Headlock's verdicts, which
 * a server or an Action publishes under an account of its own. CI that merely shares the name is neither. Imitating
 * a verdict gains nothing: an own status counts neither as red nor as green.
 */
export async function isOwnStatus(
  status: { readonly context: string; readonly description: string | null; readonly creator: string | null },
  readingAccount: () => Promise<string | null>,
): Promise<boolean> {
  if (!hasGateName(status.context)) return false;
  return (
    OWN_DESCRIPTION.test(status.description ?? '') ||
    (status.context === GATE_STATUS && status.creator !== null && status.creator === (await readingAccount()))
  );
}
