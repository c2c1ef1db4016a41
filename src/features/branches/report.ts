import { BRANCH_STATES, type BranchState } from './core/state.ts';
import { plainText } from '../../core/text/escape.ts';
import { countOf, shortSha, truncated } from '../../core/text/phrases.ts';
import type { Branch, Branches } from './job/index.ts';
import type { Style, Tone } from '../../system/style.ts';

const TONES: Partial<Record<BranchState, Tone>> = {
  integrated: 'green',
  unobserved: 'magenta',
  'moved-after-merge': 'red',
};
const SHOWN_COMMITS = 10;
/** One long name must not push every line off the screen. */
const WIDEST_NAME = 40;

/** Grouped by state and recommendation, so that each piece of advice is given once. */
export function renderBranches({ repo, branches }: Branches, style: Style): string {
  const width = Math.min(WIDEST_NAME, Math.max(0, ...branches.map(({ name }) => name.length)));
  const groups = BRANCH_STATES.flatMap((state) => {
    const ofState = branches.filter((branch) => branch.state === state);
    return [...new Set(ofState.map(adviceOn))].map((advice) => {
      const group = ofState.filter((branch) => adviceOn(branch) === advice);
      const heading = `${style(TONES[state] ?? 'bold', `${state} (${group.length})`)}  ${plainText(advice)}`;
      return [heading, ...group.flatMap((branch) => linesOf(branch, width).map(plainText))].join('\n');
    });
  });
  return [...groups, plainText(`${repo}: ${summaryOf(branches)}.`)].join('\n\n');
}

function adviceOn({ recommendation, deletion }: Branch): string {
  if (!deletion) return recommendation;
  return {
    deleted: 'Deleted. The command under each brings it back, and is in the ledger.',
    kept: 'Not deleted.',
    unclear: 'Deleting got no clear answer. Run this again.',
  }[deletion.result];
}

function linesOf({ name, tip, reason, stranded, deletion }: Branch, width: number): string[] {
  const hidden = stranded.length - SHOWN_COMMITS;
  const details = [
    ...stranded.slice(0, SHOWN_COMMITS).map(({ sha, title }) => `${shortSha(sha)} ${truncated(title, 72)}`),
    hidden > 0 && `and ${hidden} more`,
    deletion && deletion.result !== 'deleted' && deletion.reason,
    deletion?.restore,
  ];
  const line = `  ${name.padEnd(width)}  ${tip ? shortSha(tip) : '???????'}  ${reason}`;
  return [line, ...details.flatMap((detail) => (detail ? `      ${detail}` : []))];
}

function summaryOf(branches: readonly Branch[]): string {
  const deletable = branches.filter((branch) => branch.deletable).length;
  const deleted = branches.filter(({ deletion }) => deletion?.result === 'deleted').length;
  const outcome = branches.some(({ deletion }) => deletion) ? `, ${deleted} deleted` : '';
  return `${countOf(branches.length, 'branch', 'branches')}, ${deletable} deletable${outcome}`;
}
