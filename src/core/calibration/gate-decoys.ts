// Decoys for the check on files that control the gate.
import { alwaysDecoys } from '../always/decoys.ts';
import { gateChangeIsApproved, isEditorsOwn } from '../always/gate-change.ts';
import { changedFile } from '../policy/condition-decoys.ts';
import type { Policy } from '../policy/policy.ts';
import { POLICY_PATH } from '../policy/source.ts';
import { type Decoy, OUTSIDER, present } from '../rules/decoy.ts';
import type { Context } from '../rules/rule.ts';
import { mutate } from './mutate.ts';

const AGENT_SETTINGS = 'app/.claude/settings.json';

/** The decoys of all built-in checks. */
export function gateDecoys({ needs: { gateFiles } }: Policy, context: Context): Decoy[] {
  const { files, commits } = context.evidence;
  if (!files.observed) return alwaysDecoys(context);
  const empty: Decoy = {
    name: 'no-file',
    story: "The pull request changes no file, with no person's approval.",
    facts: { files: [] },
  };
  const isUnapproved = gateChangeIsApproved(gateFiles, mutate(context, empty)).status !== 'passed';
  const edits = present(
    ...alwaysDecoys(context),
    isUnapproved && {
      name: 'agent-settings-edited',
      story: `The pull request also changes ${AGENT_SETTINGS}, with no person's approval.`,
      facts: { files: [...files.value, changedFile(AGENT_SETTINGS)] },
    },
  );
  // An editor may make those edits alone, so their near miss has a second writer.
  const shared = isEditorsOwn(gateFiles, context) &&
    commits.observed && {
      commits: commits.value.map((commit) => ({ ...commit, writers: [...commit.writers, OUTSIDER.login] })),
    };
  return present(
    ...edits.map((decoy) =>
      shared && decoy.facts?.files
        ? { ...decoy, story: `${decoy.story} Someone else wrote part of it.`, facts: { ...decoy.facts, ...shared } }
        : decoy,
    ),
    isUnapproved && empty,
    {
      name: 'policy-made-invalid',
      story: `The pull request leaves ${POLICY_PATH} invalid.`,
      facts: {
        files: [...files.value, changedFile(POLICY_PATH)],
        proposedPolicy: { problems: ['The policy has a mistake.'] },
      },
    },
  );
}
