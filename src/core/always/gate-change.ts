import { trailersOf } from '../audit/messages.ts';
import type { Commit } from '../evidence/evidence.ts';
import { given } from '../evidence/parts.ts';
import { authoredCommits, isPerson, sameLogin } from '../evidence/people.ts';
import { pathsMatching } from '../policy/conditions.ts';
import { type Outcome, passed } from '../result.ts';
import { APPROVAL_PARTS, approversOf } from '../rules/approvals/approvers.ts';
import { enough } from '../rules/approvals/index.ts';
import type { Context } from '../rules/rule.ts';
import { pathGlobs } from '../text/glob.ts';
import { listOf } from '../text/phrases.ts';
import type { GateFiles } from './gate-files.ts';

export const GATE_CHANGE_CODES = {
  'gate-change-unapproved':
    'The pull request edits files that control the gate, or has too many files to tell, and no person has approved its head.',
  'empty-change-unapproved': 'The pull request changes no file, and no person has approved its head.',
};

/** The trailers with which a commit credits someone else, or a tool. */
const CREDITS = ['co-authored-by', 'assisted-by', 'generated-by', 'made-with', 'agent-harness'];

export function gateChangeIsApproved(gateFiles: GateFiles, context: Context): Outcome {
  const { change, evidence } = context;
  if (!evidence.files.observed && evidence.files.kind === 'too-large') {
    const why = `The changed files cannot be listed, so they count as files that control the gate: ${evidence.files.reason}.`;
    return needsPerson('gate-change-unapproved', why, context);
  }
  return given(evidence, ['files'], ({ files }) => {
    if (files.length === 0) return needsPerson('empty-change-unapproved', 'The pull request changes no file.', context);
    const [governs, isCi] = [gateFiles.governs(change.repo), pathGlobs(evidence.capabilities.ciPaths, 'guard')];
    const touched = pathsMatching(files, (path) => governs(path) || isCi(path));
    if (touched.length === 0) return passed('The pull request changes no file that controls the gate.');
    const what = `The pull request changes files that control the gate: ${listOf(touched)}.`;
    const { login } = change.author;
    if (isEditorsOwn(gateFiles, context)) return passed(`${what} ${login} is in "gate-editors", and wrote all of it.`);
    const isEditor = gateFiles.editors.includes(login.toLowerCase());
    const why = isEditor
      ? `${what} "gate-editors" covers only commits that a person wrote alone, and signed or pushed themselves.`
      : what;
    return needsPerson('gate-change-unapproved', why, context);
  });
}

/** Whether one of the policy's `gate-editors` opened the pull request, and wrote all of it alone. */
export function isEditorsOwn(
  { editors }: GateFiles,
  { change: { author }, evidence: { commits }, agents }: Context,
): boolean {
  if (!editors.includes(author.login.toLowerCase()) || !isPerson(author, agents) || !commits.observed) return false;
  const authored = authoredCommits(commits.value);
  return authored.length > 0 && authored.every((commit) => isWrittenAlone(commit, author.login));
}

/** Anyone can type an editor's address into a commit, so the forge must also have seen them sign it or push it. */
function isWrittenAlone({ author, authorEmail, writers, signedBy, pushedBy, message }: Commit, login: string): boolean {
  const creditsOther = trailersOf([message]).some(
    ({ key, value }) => CREDITS.includes(key) && !value.includes(`<${authorEmail}>`),
  );
  const accounts = [author, signedBy ?? pushedBy, ...writers];
  return !creditsOther && accounts.every((each) => each && sameLogin(each, login));
}

function needsPerson(code: keyof typeof GATE_CHANGE_CODES, why: string, context: Context): Outcome {
  const approval = given(context.evidence, APPROVAL_PARTS, (facts) =>
    enough(approversOf(facts, context), 1, [], context),
  );
  return {
    ...approval,
    message: `${why} ${approval.message}`,
    code: approval.status === 'pending' ? code : approval.code,
  };
}
