import * as z from 'zod';
import type { Commit } from '../evidence/evidence.ts';
import { failed, passed } from '../result.ts';
import { countOf, listOf, shortSha } from '../text/phrases.ts';
import { defineRule } from './rule.ts';

const SIGN_OFF = /^signed-off-by: .{1,200}?<([^<>\s]{1,254})>\s*$/gim;

export const signOff = defineRule({
  kind: 'sign-off',
  summary: "Every commit but a merge has a `Signed-off-by` line with its author's address.",
  options: z.strictObject({}),
  codes: { 'sign-off-missing': "A commit lacks its author's sign-off." },
  needs: ['commits'],
  onCombinedCommit: () => null,
  assess(_options, { commits }) {
    const written = commits.filter(({ merge }) => !merge);
    const unsigned = written.filter((commit) => !isSignedOff(commit)).map(({ sha }) => shortSha(sha));
    if (written.length > 0 && unsigned.length === 0)
      return passed(`${countOf(written.length, 'commit')} signed off by the author.`);
    return unsigned.length > 0
      ? failed(
          'sign-off-missing',
          `Not signed off by the author: ${listOf(unsigned)}.`,
          "Have each commit's author add their line (git rebase --signoff, under the commit's address), and force-push.",
        )
      : failed('sign-off-missing', 'The pull request has no commit to sign off.', 'Push a commit made with --signoff.');
  },
  decoys: (_options, { commits }) => [
    {
      name: 'sign-off-by-other',
      story: "The sign-off is not the author's.",
      facts: { commits: commits.map((commit) => ({ ...commit, authorEmail: `decoy.${commit.authorEmail}` })) },
    },
  ],
});

function isSignedOff({ message, authorEmail }: Commit): boolean {
  return [...message.matchAll(SIGN_OFF)].some(([, email = '']) => email.toLowerCase() === authorEmail.toLowerCase());
}
