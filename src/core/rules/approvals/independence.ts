import type { Account, Commit } from '../../evidence/evidence.ts';
import { authoredCommits, isPerson, sameLogin } from '../../evidence/people.ts';
import { shortSha } from '../../text/phrases.ts';
import type { Context } from '../rule.ts';

/** Copilot's coding agent opens pull requests under one login, and commits under another. */
const COPILOT = ['copilot-swe-agent[bot]', 'copilot'];

function loginsOf(agent: string): readonly string[] {
  const login = agent.toLowerCase();
  return COPILOT.includes(login) ? COPILOT : [login];
}

/** Why an account does not count as an independent reviewer of the pull request, or null if it does. */
export function whyNotIndependent(
  account: Account,
  commits: readonly Commit[],
  { change, agents }: Context,
  allowsContributors = false,
): string | null {
  const login = account.login.toLowerCase();
  const operates = (agent: string): boolean => loginsOf(agent).some((each) => agents.get(each)?.includes(login));
  if (!isPerson(account, agents)) return 'it is not a human';
  if (sameLogin(login, change.author.login)) return 'they opened the pull request';
  if (operates(change.author.login)) return `they operate ${change.author.login}`;
  for (const { sha, author, writers } of authoredCommits(commits)) {
    const agent = writers.find(operates);
    if (agent) return `they operate ${agent}`;
    if (allowsContributors || !writers.some((writer) => sameLogin(writer, login))) continue;
    return author && sameLogin(author, login)
      ? `they wrote commit ${shortSha(sha)}`
      : `they co-wrote commit ${shortSha(sha)}, as its committer or co-author (an applied suggestion makes one)`;
  }
  return null;
}
