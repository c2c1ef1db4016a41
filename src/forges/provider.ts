// All that is particular to one provider. Each folder next to this file exports one, and table.ts lists it.
import type { Capabilities } from '../core/evidence/capabilities.ts';
import type { Part } from '../core/evidence/part.ts';
import type { BranchRemover, OpenBranches } from './branches.ts';
import type { Connection, Credential, Reader } from './forge.ts';
import type { MergeHistory } from './history.ts';
import type { Hosting } from './hosts.ts';
import type { RepoInfo } from './repo-info.ts';
import type { RepoSettings } from './settings.ts';
import type { Environment, Site } from './site.ts';
import type { WebhookDialect } from './webhooks.ts';
import type { WritePurpose, Writer } from './writer.ts';

/** No field is optional, so that a new forge answers each. The `load…` functions keep other forges' code unloaded. */
export interface Forge {
  /** As evidence, the ledger and the server's URLs spell it. */
  readonly name: string;
  readonly capabilities: Capabilities;
  readonly hosting: Hosting;
  /** The variables that may hold the read token, in order. */
  readonly tokenVariables: readonly [string, ...string[]];
  /** Null unless the vendor's own hosts find their token in another way. */
  readonly cloud: Cloud | null;
  /** The user name that goes with a token in git's own requests. */
  readonly gitUser: string;
  /** The folder whose files a writer may merge only with a permission of its own. */
  readonly guardedWorkflows: string | null;
  readonly setup: SetupFacts;
  /** Null on a forge that has no apps. */
  readonly loadApp: Load<{ openApp: (env: Environment, prefix: string) => Promise<App> }> | null;
  readonly loadReader: Load<{ openReader: (connection: Connection) => Reader }>;
  readonly loadWriter: Load<{ openWriter: (connection: Connection) => Writer }>;
  readonly loadHistory: Load<{ openHistory: (connection: Connection) => MergeHistory }>;
  readonly loadSettings: Load<{
    openSettings: (connection: Connection) => Promise<RepoSettings>;
    fetchRepoInfo: (connection: Connection, id?: string) => Promise<RepoInfo>;
  }>;
  readonly loadBranches: Load<{ openBranches: OpenBranches }>;
  readonly loadRemover: Load<{ openRemover: (connection: Connection, gitUser: string) => BranchRemover }>;
  readonly loadWebhooks: Load<{ dialect: WebhookDialect }>;
}

type Load<Module> = () => Promise<Module>;

export interface Cloud {
  readonly hasHost: (host: string) => boolean;
  readonly tokenVariables: (host: string, env: Environment) => readonly string[];
  /** The token of the vendor's command-line tool, for when no variable is set. Throws if it has none. */
  readonly fetchLogin: (host: string, env: Environment) => Promise<Credential>;
}

/** What `doctor` and `policy init` must know. */
export interface SetupFacts {
  /** How to get a read token that cannot merge. */
  readonly narrowerReader: string;
  /** The next step where the gate's status is not required, or not seen to be. Null if the usual one is right. */
  readonly requireGate: { readonly unknown: string; readonly failed: string } | null;
  /** Whether a required status can be made to count from one app only. */
  readonly canPinStatusSource: boolean;
  /** Whether a check names its workflow by a file, which stays the same between pull requests. */
  readonly namesWorkflowFiles: boolean;
}

/** `publish` reads, and also sets the gate's status. */
export type TokenPurpose = 'read' | 'publish' | WritePurpose;

/** An app that mints short-lived tokens for the repositories that it is installed on. */
export interface App {
  /** Where it is registered. `repo` is empty. */
  readonly home: Site;
  /** A token for this repository and purpose alone. */
  tokenFor(site: Site, purpose: TokenPurpose): Promise<Credential>;
  /** A token that reads every repository of the installation that this one belongs to. */
  installationToken(site: Site): Promise<Credential>;
  /** The names of its repositories, one installation at a time. One that fails hides no other. */
  fetchRepositories(): AsyncIterable<Part<string[]>>;
}
