import type { Instant } from '../time.ts';
import type { Part } from './part.ts';
import type { Sha } from './sha.ts';

export type ForgeName = 'github' | 'gitlab' | 'gitea';

export interface Account {
  /** As people write it: a GitHub app's login ends in `[bot]`. */
  readonly login: string;
  readonly id: number | null;
  readonly bot: boolean;
}

/** A pull or merge request at one head commit, aimed at one base branch. */
export interface Change {
  readonly forge: ForgeName;
  readonly url: string;
  readonly repo: string;
  readonly number: number;
  readonly title: string;
  readonly author: Account;
  readonly state: 'open' | 'closed' | 'merged';
  readonly draft: boolean;
  readonly fork: boolean;
  readonly head: Sha;
  readonly headBranch: string;
  readonly base: string;
  readonly openedAt: Instant;
}

/** By the forge's clock. Null: nothing dates the head, or the base never changed. */
export interface History {
  readonly headArrivedAt: Instant | null;
  readonly baseChangedAt: Instant | null;
}

export interface ChangedFile {
  readonly path: string;
  /** The other side of a rename or copy. */
  readonly previousPath: string | null;
  readonly status: 'added' | 'modified' | 'deleted' | 'renamed' | 'copied';
  readonly additions: number;
  readonly deletions: number;
}

/** A changed path that is, or was, anything but a regular file with an unchanged mode. */
export interface SpecialFile {
  readonly path: string;
  readonly kind: 'symlink' | 'submodule' | 'mode-change';
}

export interface Commit {
  readonly sha: Sha;
  readonly message: string;
  /** The account that the author's address belongs to. Anyone can type an address; see `signedBy`. */
  readonly author: string | null;
  readonly authorEmail: string;
  /** The accounts of the author, the co-authors and the committer. */
  readonly writers: readonly string[];
  /** The account whose signature the forge verified; the author's where the forge signed on its behalf. */
  readonly signedBy: string | null;
  readonly merge: boolean;
}

export type CheckState = 'success' | 'failure' | 'running' | 'skipped' | 'neutral';

/** One run of a check, or one commit status. Superseded runs stay, so that the evidence can be rewound. */
export interface Check {
  readonly name: string;
  /** The bare job name, where `name` also holds the workflow and event. */
  readonly job?: string;
  /** The app's slug or, for a commit status, the login of its creator. */
  readonly app: string;
  readonly appId: number | null;
  /** The workflow's file name or title, or the pipeline's kind. Null for what no workflow made. */
  readonly workflow: string | null;
  readonly event: string | null;
  /** The run of the workflow, or the pipeline, that this belongs to. */
  readonly suite: string | null;
  readonly state: CheckState;
  /** The forge's own word for the state, such as "timed out". */
  readonly detail: string;
  /** When the suite was created, which fixes the base that it tests. */
  readonly triggeredAt: Instant | null;
  /** Null until it starts. */
  readonly startedAt: Instant | null;
  readonly completedAt: Instant | null;
  /** Orders runs that started in the same second, where the forge can tell. */
  readonly sequence?: number;
  /** Set on Headlock's own status and job. */
  readonly own?: true;
  /** Set on a manual job that nothing waits for. */
  readonly optional?: true;
  /** Kept only for reviewers that report through a check. */
  readonly output?: string;
}

/** A check that the forge itself requires. */
export interface RequiredCheck {
  /** Null where a whole workflow is required. */
  readonly name: string | null;
  readonly glob?: true;
  readonly appId?: number;
  readonly workflow?: string;
}

/** Text that an account posted. */
export interface Post {
  readonly author: Account;
  readonly at: Instant;
  /** Empty where the author is nobody whose words the policy reads. */
  readonly body: string;
  readonly editedAt: Instant | null;
  /** Everyone else who edited it. Null where the forge cannot tell. */
  readonly otherEditors: readonly string[] | null;
}

export interface Review extends Post {
  /** Orders reviews of the same second. */
  readonly sequence: number;
  readonly state: 'approved' | 'changes-requested' | 'commented' | 'dismissed';
  /** As the forge stored it: possibly short, or gone. */
  readonly commit: string | null;
  /** Null where the forge would not say. */
  readonly canWrite: boolean | null;
  readonly dismissal?: { readonly at: Instant; readonly was: 'approved' | 'changes-requested' };
}

export interface Thread {
  readonly resolved: boolean;
  readonly path: string | null;
}

export interface LabelEvent {
  readonly label: string;
  readonly added: boolean;
  readonly by: Account;
  readonly at: Instant;
}

/** What the base branch's protection guarantees. Null: the token cannot see it. */
export interface Protection {
  readonly protected: boolean | null;
  readonly directPushBlocked: boolean | null;
  readonly deletionBlocked: boolean | null;
  readonly gateRequired: boolean | null;
  /** Who can merge or push past the protection. */
  readonly bypassers: readonly string[] | null;
}

export interface Team {
  /** `@org/team`, in lower case. */
  readonly name: string;
  readonly members: Part<readonly string[]>;
}

/** The digest of the change's whole patch, as it stood at one of its heads. */
export interface Patch {
  readonly commit: string;
  readonly digest: string;
}

/** The value of each part, when it is observed. */
export interface Facts {
  readonly mergeability: 'clean' | 'conflict' | 'computing';
  /** Where the head branch points, read apart from the change. Null once the branch is gone. */
  readonly branchTip: Sha | null;
  readonly history: History;
  readonly files: readonly ChangedFile[];
  readonly specialFiles: readonly SpecialFile[];
  readonly commits: readonly Commit[];
  readonly checks: readonly Check[];
  readonly requiredChecks: readonly RequiredCheck[];
  readonly reviews: readonly Review[];
  readonly comments: readonly Post[];
  readonly threads: readonly Thread[];
  readonly labels: readonly string[];
  readonly labelEvents: readonly LabelEvent[];
  readonly protection: Protection;
  /** The text of CODEOWNERS on the default branch. Null where there is none. */
  readonly codeowners: string | null;
  readonly teams: readonly Team[];
  readonly patches: readonly Patch[];
}

export type PartName = keyof Facts;

export type Parts = { readonly [Name in PartName]: Part<Facts[Name]> };

/** An immutable, forge-neutral, JSON-serialisable record of a change. */
export interface Evidence extends Parts {
  readonly change: Change;
  readonly readAt: Instant;
}
