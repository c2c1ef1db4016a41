import * as z from 'zod';
import type { KeyProblem } from '../../../../core/document/problems.ts';
import { readYaml, type YamlDocument } from '../../../../core/document/yaml.ts';
import { crossCheck } from '../read/artifact.ts';
import { ControlCatalog } from '../schemas/control-catalog.ts';

export interface BaselineFile {
  readonly file: string;
  readonly text: string;
}

interface Part<Content> {
  readonly document: YamlDocument;
  readonly content: Content;
}

const Family = z.strictObject({ groups: ControlCatalog.shape.groups, controls: ControlCatalog.shape.controls });
type Family = z.infer<typeof Family>;

/** One catalog from the OpenSSF Baseline's metadata.yaml and family files. A problem names the file that it is in. */
export function joinBaseline(metadata: BaselineFile, families: readonly BaselineFile[]): ControlCatalog {
  const head = readPart(metadata, ControlCatalog);
  const parts = [head, ...families.map((family) => readPart(family, Family))];
  const groups = parts.flatMap(({ content }) => content.groups ?? []);
  const controls = parts.flatMap(({ content }) => content.controls ?? []);
  const catalog = { ...head.content, ...(groups.length > 0 && { groups }), ...(controls.length > 0 && { controls }) };
  const findings = crossCheck('ControlCatalog', catalog).map((finding) => traceBack(finding, parts, head.document));
  const faulty = findings[0]?.document;
  return faulty ? faulty.reject(findings.filter(({ document }) => document === faulty)) : catalog;
}

/** The Baseline leaves ids and versions such as 2.10 unquoted, and some blank: each is read as the text written. */
function readPart<Content>({ file, text }: BaselineFile, schema: z.ZodType<Content>): Part<Content> {
  const document = readYaml(text, file).asWritten();
  return { document, content: document.as(schema) };
}

/** Moves a finding from the joined catalog to the file that its group or control came from. */
function traceBack(
  finding: KeyProblem,
  parts: readonly Part<Family>[],
  head: YamlDocument,
): KeyProblem & { readonly document: YamlDocument } {
  const [list, position, ...rest] = finding.path;
  if ((list === 'groups' || list === 'controls') && typeof position === 'number') {
    let index = position;
    for (const { document, content } of parts) {
      const length = content[list]?.length ?? 0;
      if (index < length) return { ...finding, path: [list, index, ...rest], document };
      index -= length;
    }
  }
  return { ...finding, document: head };
}
