import * as z from 'zod';
import { messageOf } from '../../errors.ts';
import type { Patches } from '../../evidence/evidence.ts';
import { given } from '../../evidence/parts.ts';
import { isTeam, membersOf } from '../../evidence/people.ts';
import { pathsMatching } from '../../policy/conditions.ts';
import { LoginOrTeam, oneOrMany } from '../../policy/values.ts';
import { allOf, type Outcome, passed, pending, unknown, unseen } from '../../result.ts';
import { countOf, listOf, shortSha } from '../../text/phrases.ts';
import { loadRegex } from '../../text/regex.ts';
import { type Context, defineRule } from '../rule.ts';
import { APPROVAL_PARTS, type Approvers, approversOf } from './approvers.ts';
import { type CompileRegex, type OwnersOf, parseCodeowners } from './codeowners.ts';
import { approvalDecoys } from './decoys.ts';

/** The usual places. A mirrored repository keeps the file for several forges. */
const CODEOWNERS_FILES = [
  'CODEOWNERS',
  ...['docs', '.github', '.gitlab', '.gitea', '.forgejo'].map((folder) => `${folder}/CODEOWNERS`),
];

const isCodeowners = (name: string): boolean => name.toLowerCase() === 'codeowners';

const Options = z
  .strictObject({
    count: z
      .int()
      .min(1, 'Zero approvals would prove nothing\nWrite 1 or more, or remove the rule.')
      .default(1)
      .describe('How many approvals.'),
    from: oneOrMany(LoginOrTeam)
      .default([])
      .describe(
        'Whose approvals count: logins, `"@org/team"`, or `codeowners`, which needs an owner for each owned path.',
      ),
    carry: z
      .boolean()
      .default(false)
      .describe('Keep an approval across a rebase or base merge whose patch is proven identical.'),
    'allow-contributors': z
      .boolean()
      .default(false)
      .describe(
        "Count those who wrote a commit too, such as a reviewer whose suggestion was applied. The pull request's author and an agent's operators still do not count.",
      ),
  })
  .transform(({ count, from, carry, 'allow-contributors': allowsContributors }) => {
    const options = {
      count,
      carry,
      allowsContributors,
      from: from.filter((name) => !isCodeowners(name)),
      owners: null as CompileRegex | null,
    };
    return from.some(isCodeowners) ? loadRegex().then((owners) => ({ ...options, owners })) : options;
  });

export const approvals = defineRule({
  kind: 'approvals',
  summary:
    'Enough humans with write access approved the head. The author, anyone who wrote a commit of the pull request, and the operators of an agent that did, do not count. A merge of the base that leaves the patch the same makes nobody a writer.',
  options: Options,
  codes: {
    'approval-missing': 'Too few approvals count.',
    'approval-stale': 'Too few approvals count, and one is for an older head or base.',
    'approver-unconfirmed': 'The forge would not say whether an approver can write.',
    'codeowners-unusable': 'CODEOWNERS is missing from the default branch, or cannot be understood.',
  },
  needs: APPROVAL_PARTS,
  onCombinedCommit: () => null,
  demands: ({ from, owners, carry }) => ({
    teams: from.filter(isTeam),
    files: owners ? CODEOWNERS_FILES : [],
    parts: [...(owners ? (['codeowners', 'files', 'teams'] as const) : []), ...(carry ? (['patches'] as const) : [])],
  }),
  assess({ count, from, owners, carry, allowsContributors }, facts, context) {
    const judge = (patches: Patches | null): Outcome => {
      const approvers = approversOf(facts, context, { patches, allowsContributors });
      return owners ? fromOwners(approvers, count, from, owners, context) : enough(approvers, count, from, context);
    };
    const outcome = judge(null);
    return carry && outcome.status !== 'passed'
      ? given(context.evidence, ['patches'], ({ patches }) => judge(patches))
      : outcome;
  },
  decoys({ count, from, owners, allowsContributors }, facts, context) {
    const { codeowners, files, capabilities } = context.evidence;
    const { dialect } = capabilities.codeowners;
    const ownersOf = owners && codeowners.observed && parseCodeowners(codeowners.value ?? '', dialect, owners);
    const isOwned = ownersOf && files.observed && files.value.some(({ path }) => ownersOf(path).length > 0);
    return approvalDecoys(facts, context, { count, isNamed: from.length > 0 || isOwned === true, allowsContributors });
  },
});

/**
 * Whether `count` of the approvers are among `names`; with no names, anyone counts. `subject` names what they approved.
 */
export function enough(
  approvers: Approvers,
  count: number,
  names: readonly string[],
  context: Context,
  subject = '',
): Outcome {
  const groups = names.map((name) => ({ name, members: membersOf(name, context.evidence.teams) }));
  const isNamed = (login: string): boolean =>
    names.length === 0 || groups.some(({ members }) => members.observed && members.value.includes(login.toLowerCase()));
  const counted = approvers.logins.filter(isNamed);
  const head = shortSha(context.change.head);
  const notes = approvers.notes.map((note) => ` ${note}`).join('');
  if (counted.length >= count) return passed(`${listOf(counted)} approved ${head}${subject}.${notes}`);

  for (const { name, members } of groups) if (!members.observed) return unseen(`the members of ${name}`, members);
  const unconfirmed = approvers.unconfirmed.filter(isNamed);
  if (counted.length + unconfirmed.length >= count) {
    return unknown(
      'approver-unconfirmed',
      `The forge did not say whether ${listOf(unconfirmed)} can write.`,
      "Check again, with a token that can list the repository's collaborators.",
    );
  }
  const whose = names.length > 0 ? ` from ${names.length > 1 ? 'among ' : ''}${listOf(names)}` : '';
  const message = `${head} has ${counted.length} of ${countOf(count, 'approval')} needed${whose}${subject}.${notes}`;
  // CODEOWNERS can name an email address, which no approval carries.
  const eligible = new Set(
    groups
      .flatMap(({ members }) => (members.observed ? members.value : []))
      .filter((login) => !login.includes('@') && approvers.isEligible(login)),
  );
  const next =
    names.length === 0 || eligible.size >= count
      ? `Ask for an approval of ${head}${whose || ' from an independent maintainer'}.`
      : `Too few of ${listOf(names)} are independent of the pull request and named by login. Have someone else write and open it, or name more approvers in another pull request.`;
  if (approvers.someStale) return pending('approval-stale', message, next);
  return { ...pending('approval-missing', message, next), ...(approvers.someDiscounted && { discounted: true }) };
}

/** An owner for each owned path, and `count` approvals in all. Paths that nobody owns take any approver's. */
function fromOwners(
  approvers: Approvers,
  count: number,
  others: readonly string[],
  compileRegex: CompileRegex,
  context: Context,
): Outcome {
  return given(context.evidence, ['codeowners', 'files'], ({ codeowners, files }) => {
    const paths = pathsMatching(files, () => true);
    const { dialect, paths: places } = context.evidence.capabilities.codeowners;
    // A fix of CODEOWNERS must be able to merge, and has no owner to ask.
    const isRepair =
      paths.length > 0 && paths.every((path) => places.includes(path) || CODEOWNERS_FILES.includes(path));
    const unusable = (why: string): Outcome =>
      isRepair
        ? enough(approvers, count, others, context)
        : unknown(
            'codeowners-unusable',
            `CODEOWNERS ${why}.`,
            'Fix CODEOWNERS on the default branch, in a pull request that changes nothing else.',
          );
    if (codeowners === null) return unusable('is missing from the default branch');
    if (codeowners.trim() === '') return unusable('is empty');
    let ownersOf: OwnersOf;
    try {
      ownersOf = parseCodeowners(codeowners, dialect, compileRegex);
    } catch (error) {
      return unusable(`cannot be understood: ${messageOf(error)}`);
    }
    const groups = new Map<string, { owners: readonly string[]; count: number; paths: string[] }>();
    for (const path of paths) {
      for (const { owners, count } of ownersOf(path)) {
        const key = `${count} ${owners.join(' ')}`;
        const group = groups.get(key) ?? { owners, count, paths: [] };
        groups.set(key, group);
        group.paths.push(path);
      }
    }
    const owned = [...groups.values()];
    const everyOwner = [...new Set(owned.flatMap((group) => group.owners))];
    const perGroup = owned.map((group) =>
      enough(approvers, group.count, [...group.owners, ...others], context, ` for ${listOf(group.paths, 3)}`),
    );
    if (owned.length > 0 && count === 1) return allOf(perGroup);
    return allOf([
      ...perGroup,
      enough(approvers, count, owned.length > 0 ? [...everyOwner, ...others] : others, context),
    ]);
  });
}
