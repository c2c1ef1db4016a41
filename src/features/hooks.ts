// The places where a feature extends a built-in command.
import type { Audit } from '../audit/report.ts';
import type { Decision } from '../core/decide.ts';
import type { ParsedYaml, YamlDocument } from '../core/document/yaml.ts';
import type { PinnedText } from '../core/policy/base-policies.ts';
import type { Policy } from '../core/policy/policy.ts';
import type { PolicySource } from '../core/policy/source.ts';
import type { Judgement } from '../gate/check/judgement.ts';
import type { Outcome } from '../core/result.ts';

/** The text to print for the result of each command. */
export interface OutputFormat {
  formatCheck(judgement: Judgement): string;
  formatMerge(result: MergeSummary, policy: Policy): string;
  formatAudit(audit: Audit): string;
}

export interface PolicyFormat {
  /** A quick look, so that a native policy never loads the translator. */
  mayBe(text: string): boolean;
  /** What a document is meant as, however broken it is. Null if it is not in this format. */
  kindOf(document: YamlDocument): string | null;
  /** What a folder that is given to `policy lint` is read as. */
  readonly folderKind: string;
  load(): Promise<PolicyTranslator>;
}

/** Gives null for a file that is not there. */
export type ReadPath = (path: string) => Promise<string | null>;

/** Each throws InvalidDocument for a mistake. */
export interface PolicyTranslator {
  /** A base policy with its pinned catalogs, as a native one. Null if it is native already. */
  translateBasePolicy(file: PinnedText, catalogs: readonly PinnedText[]): YamlDocument | null;
  /** The same for a local file, with the catalogs in its folder. */
  translateFile(file: PinnedText): Promise<PolicySource | null>;
  /** The catalogs in its folder that a base policy needs, beyond those `known`. */
  findCatalogs(file: PinnedText, read: ReadPath, known: readonly PinnedText[]): Promise<PinnedText[]>;
  lintDocument(document: YamlDocument): unknown;
  lintFolder(path: string): Promise<unknown>;
}

/** The built-in flags of `calibrate`. */
export interface CalibrateFlags {
  readonly format: 'text' | 'json' | 'junit';
  readonly policy?: string;
  readonly against?: string;
  readonly repo?: string;
}

export interface Calibrator {
  /** Prints its report, and says whether all is calibrated. */
  calibrate(file: string, document: ParsedYaml, flags: CalibrateFlags): Promise<boolean>;
}

/** What the writer did. It leaves out the signed receipt, whose types a library user without Node's could not compile. */
interface MergeSummary {
  readonly action: 'merged' | 'queued' | 'dequeued' | 'shadow' | 'none';
  readonly outcome: Outcome;
  readonly grant?: string;
  readonly decision: Decision;
}
