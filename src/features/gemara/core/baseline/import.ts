import { sha256 } from '../../../../core/digest.ts';
import { HeadlockError } from '../../../../core/errors.ts';
import { substitute } from '../../../../core/policy/parameters.ts';
import type { BaselineFile } from './catalog.ts';
import { BASELINE_RULES, TESTS_PARAMETER } from './rules.ts';
import { type Planned, type GemaraPublication, publish } from '../write/publish.ts';
import { type CataloguedRequirement, findRequirement, indexRequirements } from '../read/requirement.ts';
import type { Control, ControlCatalog } from '../schemas/control-catalog.ts';

export interface Provenance {
  readonly release: string;
  readonly commit: string;
  readonly files: readonly BaselineFile[];
}

export interface BaselineImport extends GemaraPublication {
  /** What the user has left to do, or to review. */
  readonly notes: readonly string[];
}

export interface BaselineChoice {
  /** An empty list means all that have a rule. */
  readonly ids: readonly string[];
  readonly tests?: readonly string[];
  readonly owner: string;
}

const UPSTREAM = 'https://github.com/ossf/security-baseline';
const NEEDS_TESTS = 'OSPS-QA-06.01';

/** The chosen requirements in upstream's words, with the rule for each that has one. */
export function importBaseline(
  upstream: ControlCatalog,
  provenance: Provenance,
  { ids, tests, owner }: BaselineChoice,
): BaselineImport {
  const index = indexRequirements([upstream]);
  const chosen = [...new Set(ids.length > 0 ? ids : BASELINE_RULES.keys())].map((id) =>
    expectLive(findRequirement(index, id)),
  );
  const isTestsOpen = !tests && chosen.some(({ requirement }) => requirement.id === NEEDS_TESTS);
  const values = new Map(tests ? [['tests', [...tests]]] : []);
  const controls = controlsOf(chosen);
  const publication = publish({
    id: 'openssf-baseline',
    owner,
    version: provenance.release,
    title: `Requirements from the ${upstream.title}`,
    description: `The requirements' text is by ${upstream.metadata.author.name}. The rules are Headlock's reading of it: they judge single pull requests, not the project.`,
    sources: sourcesOf(upstream, provenance),
    applicability: upstream.metadata['applicability-groups'] ?? [],
    groups: (upstream.groups ?? []).filter(({ id }) => controls.some(({ group }) => group === id)),
    controls,
    planned: chosen.map(({ requirement: { id } }): Planned => {
      const rule = BASELINE_RULES.get(id)?.rule;
      return { requirement: id, rule: rule && { id, ...(substitute(rule, values) as object) } };
    }),
    settings: isTestsOpen ? { parameters: TESTS_PARAMETER } : {},
  });
  const unbound = `${NEEDS_TESTS} needs the checks that run your tests. Bind "tests" under "with", or import with --tests.`;
  return { ...publication, notes: [...chosen.flatMap(notesOn), ...(isTestsOpen ? [unbound] : [])] };
}

function expectLive(found: CataloguedRequirement): CataloguedRequirement {
  if (found.requirement.state !== 'Retired' && found.control.state !== 'Retired') return found;
  throw new HeadlockError(`${found.requirement.id} is retired in this copy of the Baseline.`, 'Leave it out.');
}

/** Each control with its chosen requirements alone, and without its mappings to other standards. */
function controlsOf(chosen: readonly CataloguedRequirement[]): Control[] {
  return [...new Set(chosen.map(({ control }) => control))].map((control) => {
    const { id, title, objective, group, state } = control;
    const requirements = chosen.filter((each) => each.control === control).map(({ requirement }) => requirement);
    return { id, title, objective, group, state, 'assessment-requirements': requirements };
  });
}

function sourcesOf(
  { title, metadata }: ControlCatalog,
  { release, commit, files }: Provenance,
): NonNullable<ControlCatalog['metadata']['mapping-references']> {
  const digests = files.map(({ file, text }) => `${file} sha256:${sha256(text)}`);
  const description = [`commit ${commit}`, ...digests].join('\n');
  return [{ id: metadata.id, title, version: release, url: `${UPSTREAM}/tree/${commit}/baseline`, description }];
}

function notesOn({ requirement: { id, text } }: CataloguedRequirement): string[] {
  const known = BASELINE_RULES.get(id);
  if (!known) return [`${id} has no shipped rule. Pull requests hold until a rule of yours has "satisfies: ${id}".`];
  if (known.wording === wordingDigest(text)) return [];
  return [`${id} is worded differently from when its rule was written. Check that the rule still fits.`];
}

function wordingDigest(text: string): string {
  return sha256(text.trim().replace(/\s+/g, ' ')).slice(0, 12);
}
