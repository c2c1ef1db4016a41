// The files that are made from the code, by path. `npm run generate` writes them, and a test compares them.
import * as z from 'zod';
import { GOVERNING_PATHS } from '../src/core/always/gate-files.ts';
import { ALWAYS_CODES } from '../src/core/always/index.ts';
import { DECISION_CODES } from '../src/core/decide.ts';
import { GROUP_CODES } from '../src/core/group/decide.ts';
import { QUEUE_CODES } from '../src/core/queue/codes.ts';
import { BASE_POLICY_CODES } from '../src/core/policy/base-policies.ts';
import { GRANT_CODES } from '../src/core/policy/grants.ts';
import { POLICY_CODES } from '../src/core/policy/policy.ts';
import { PolicyFile } from '../src/core/policy/schema.ts';
import { PROPOSAL_CODES } from '../src/core/policy/proposal.ts';
import { WAIVER_CODES } from '../src/core/policy/waivers.ts';
import { RECORD_TYPES, VARIABLES } from '../src/core/rules/expr/variables.ts';
import { RULE_KINDS } from '../src/core/rules/index.ts';
import { MERGE_CODES } from '../src/gate/merge/merger.ts';

const schemaOf = (schema, options = {}) => z.toJSONSchema(schema, { io: 'input', target: 'draft-7', ...options });

const code = (text) => `\`${text}\``;
const line = (cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
const table = (heads, rows) => (rows.length > 0 ? [heads, heads.map(() => '---'), ...rows].map(line).join('\n') : []);
const codeTable = (codes) =>
  table(
    ['Code', 'Meaning'],
    Object.entries(codes).map(([name, meaning]) => [code(name), meaning]),
  );

function optionTable(options) {
  const { properties = {}, required = [] } = schemaOf(options);
  const rows = Object.entries<any>(properties).map(([name, option]) => {
    const choices = option.enum ? ` One of ${option.enum.map(code).join(', ')}.` : '';
    const fallback = option.default === undefined || typeof option.default === 'object' ? '' : code(option.default);
    return [code(name), required.includes(name) ? 'required' : fallback, `${option.description ?? ''}${choices}`];
  });
  return table(['Option', 'Default', 'Meaning'], rows);
}

function expressionTables() {
  const fieldsOf = (fields) => Object.entries(fields).map(([name, type]) => code(`${name}: ${String(type)}`));
  return [
    table(
      ['Variable', 'Type', 'Meaning'],
      Object.entries(VARIABLES).map(([name, { type, meaning }]) => [code(name), code(type), meaning]),
    ),
    table(
      ['Type', 'Fields'],
      Object.entries(RECORD_TYPES).map(([name, fields]) => [code(name), fieldsOf(fields).join(', ')]),
    ),
  ];
}

function reference() {
  const blocks = [
    '# Rules and reason codes',
    'Made from the code by `npm run generate`. [The policy](policy.md) explains how rules fit together. Codes are stable; messages are not.',
    RULE_KINDS.map(({ kind, summary, options, codes }) => [
      `## ${code(kind)}`,
      summary,
      optionTable(options),
      kind === 'expr' ? expressionTables() : [],
      codeTable(codes),
    ]),
    '## Always in force',
    codeTable(ALWAYS_CODES),
    'These paths govern the gate, as do the policy and the files that it reads:',
    table(
      ['Kind', 'Paths'],
      Object.entries(GOVERNING_PATHS).map(([kind, paths]) => [kind, paths.map(code).join(', ')]),
    ),
    '## Codes of the policy as a whole',
    codeTable({ ...DECISION_CODES, ...POLICY_CODES, ...PROPOSAL_CODES, ...BASE_POLICY_CODES, ...WAIVER_CODES }),
    '## Codes of a merge group',
    codeTable(GROUP_CODES),
    '## Codes of the writer',
    codeTable({ ...GRANT_CODES, ...MERGE_CODES, ...QUEUE_CODES }),
  ];
  return `${blocks.flat(Infinity).join('\n\n')}\n`;
}

export const generatedFiles = () => ({
  'docs/rules.md': reference(),
  'schema/policy.json': `${JSON.stringify({ title: 'Headlock policy', ...schemaOf(PolicyFile, { reused: 'ref' }) }, null, 2)}\n`,
});
