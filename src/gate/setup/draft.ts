// Writes what was found as a policy that a person can read and edit.
import { plainText } from '../../core/text/escape.ts';
import { countOf } from '../../core/text/phrases.ts';
import type { BranchRules } from '../../forges/settings.ts';
import { isWritable, type UsualCheck, type UsualReviewer } from './habits.ts';

const GUESS = 'Guess:';
/** A check that is left out must still not be red, and the forge's own are required in any case. */
const MOST_CHECKS = 12;

export interface Findings {
  readonly repo: string;
  readonly branch: string;
  /** How many pull requests were read. */
  readonly changes: number;
  readonly rules: Omit<BranchRules, 'checks'>;
  readonly checks: readonly UsualCheck[];
  readonly reviewer: UsualReviewer | undefined;
  /** Sentences on what could not be read. */
  readonly unread: readonly string[];
}

/** Others' text as a YAML string on one line, with nothing in it that a terminal or a CI log would act on. */
function quoted(value: string | number): string {
  return JSON.stringify(value).replace(/[\p{C}\p{Zl}\p{Zp}]|(?<=#)#/gu, (character) =>
    character.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`),
  );
}

const comment = (text: string): string => `# ${plainText(text)}`;

export function draftPolicy(findings: Findings): string {
  const { repo, branch, changes, unread } = findings;
  const rules = [...ciRule(findings), ...humanRules(findings), ...reviewerRule(findings)];
  return [
    comment(`Drafted from ${repo}: the rules of ${branch}, and ${countOf(changes, 'recent pull request')}.`),
    ...unread.map(comment),
    'version: 1',
    'mode: shadow # judges, and never merges; merging takes "enforce" and a grant',
    '',
    'rules:',
    ...rules.map((line) => `  ${line}`),
    '',
  ].join('\n');
}

function ciRule({ checks, changes }: Findings): string[] {
  const named = checks.filter(({ pin }) => isWritable(pin)).slice(0, MOST_CHECKS);
  const entries = named.map((check) => {
    const fields = Object.entries(check.pin).map(([key, value]: [string, string]) => `${key}: ${quoted(value)}`);
    return `      - { ${fields.join(', ')} } ${comment(reasonFor(check, changes))}`;
  });
  const rest = checks.length - named.length;
  return [
    '- id: ci',
    ...(named.length > 0
      ? ['  checks: # no other check may be red or running either', '    require:', ...entries]
      : [`  checks: {} ${comment(`${GUESS} any one green check will do. Name yours in "require".`)}`]),
    ...(rest > 0 ? [`    ${comment(`Left out: ${countOf(rest, 'usual check')}. Add any that must always run.`)}`] : []),
  ];
}

function reasonFor({ pin, required, appRequired }: UsualCheck, changes: number): string {
  if (!required) return `${GUESS} it passed on ${changes} of ${changes}.`;
  if (appRequired) return 'The branch requires it.';
  return pin.app === undefined
    ? `${GUESS} any writer can supply this required check. Add its "app".`
    : `${GUESS} the branch requires the name, and this app supplied it.`;
}

function humanRules({ rules: { approvals, codeowners, resolvedThreads } }: Findings): string[] {
  const required = comment('The branch requires it.');
  const reason = approvals > 0 ? required : comment(`${GUESS} no required number was seen.`);
  return [
    '- id: approved',
    `  approvals: { count: ${Math.max(approvals, 1)} } ${reason}`,
    ...(codeowners ? ['- id: owners', `  approvals: { from: codeowners } ${required}`] : []),
    ...(resolvedThreads ? ['- id: threads', `  threads: {} ${required}`] : []),
  ];
}

/** The draft only ever asks for more than the forge does. Letting an AI review replace a human is the owner's step. */
function reviewerRule({ reviewer, changes }: Findings): string[] {
  if (!reviewer) return [];
  const { name, account } = reviewer;
  const seen = `${GUESS} it reviewed ${reviewer.changes} of ${changes}.`;
  if (account === undefined) return ['- id: ai-review', `  review: { by: ${name} } ${comment(seen)}`];
  return [
    comment(`${seen} Anyone can register such a name, so check the account before you switch this on.`),
    '# - id: ai-review',
    `#   review: { by: ${name}, account: ${quoted(account)} }`,
  ];
}
