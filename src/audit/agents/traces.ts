// The marks that agents leave on a pull request when nobody records them.
import type { MergeFinding } from '../../core/audit/finding.ts';
import { type Agent, agentOf } from './agent.ts';

interface Harness {
  readonly harness: string;
  /** How a trailer such as `Assisted-by` names it. */
  readonly name: RegExp;
  /** The email address that it uses as a co-author. */
  readonly address?: RegExp;
  /** Finds the model in the name before the address. */
  readonly model?: RegExp;
}

const HARNESSES: readonly Harness[] = [
  {
    harness: 'claude-code',
    name: /^claude\b/,
    address: /^noreply@anthropic\.com$/,
    model: /^(claude (?!code\b)[^(]+)/,
  },
  { harness: 'codex', name: /^(openai )?codex\b/, address: /^(noreply|codex)@openai\.com$/ },
  { harness: 'cursor', name: /^cursor\b/, address: /^cursoragent@cursor\.com$/ },
  {
    harness: 'copilot',
    name: /^(github[ -])?copilot\b/,
    // User 175728472 is Copilot's reviewer, which an applied suggestion names.
    address: /^(?!175728472\+)\d+\+copilot(-swe-agent\[bot])?@users\.noreply\.github\.com$/,
  },
  { harness: 'aider', name: /^aider\b/, address: /@aider\.chat$/, model: /^aider \((.+)\)/ },
  { harness: 'openhands', name: /^openhands\b/, address: /^openhands@all-hands\.dev$/ },
  {
    harness: 'devin',
    name: /^devin( ai)?($|[:(]| \()/,
    address: /^(\d+\+)?devin-ai-integration\[bot]@users\.noreply\.github\.com$/,
  },
  {
    harness: 'jules',
    name: /^(google )?jules($|[:(]| \()/,
    address: /^(\d+\+)?google-labs-jules\[bot]@users\.noreply\.github\.com$/,
  },
  { harness: 'gemini-cli', name: /^gemini\b/ },
  { harness: 'opencode', name: /^opencode\b/ },
];

/** Trailers that name a tool. They also name people and code generators, so only a known harness counts. */
const TOOL_TRAILERS = ['assisted-by', 'generated-by', 'made-with'];

/** Copilot's coding agent has two logins. */
const COPILOT_AGENT = { alias: /^copilot(\[bot])?$/i, login: 'copilot-swe-agent[bot]' };

/** Bots that merge only on someone else's request. */
const MERGE_BOTS = ['github-merge-queue[bot]', 'github-actions[bot]', 'mergify[bot]', 'kodiakhq[bot]'];

export function agentsInTrailers(trailers: MergeFinding['trailers']): Agent[] {
  const values = (wanted: string): string[] =>
    trailers.filter(({ key, value }) => key === wanted && value.trim()).map(({ value }) => value.slice(0, 200));
  const stated = values('agent-harness').flatMap((harness) => [
    agentOf(harness),
    ...values('agent-model').map((model) => agentOf(harness, model)),
    ...values('agent-config').map((config) => agentOf(harness, null, config)),
  ]);
  if (stated.length > 0) return stated;
  const coAuthors = values('co-authored-by').flatMap(coAuthor);
  // The two kinds spell one model differently, which does not count as a disagreement.
  const isNew = (tool: Agent): boolean => !coAuthors.some(({ harness, model }) => harness === tool.harness && model);
  return [...coAuthors, ...TOOL_TRAILERS.flatMap(values).flatMap(namedTool).filter(isNew)];
}

function coAuthor(trailer: string): Agent | [] {
  const [name = '', address = ''] = trailer.toLowerCase().split(/[<>]/);
  const known = HARNESSES.find((each) => each.address?.test(address));
  return known ? agentOf(known.harness, known.model?.exec(name.trim())?.[1]) : [];
}

/** Written as a co-author is, or as `Tool`, `Tool:model` or `Model via Tool`. */
function namedTool(trailer: string): Agent | [] {
  if (trailer.includes('<')) return coAuthor(trailer);
  const text = trailer.toLowerCase().trim();
  const [, before, after] = /^(.+?) via (.+)$/.exec(text) ?? [];
  const tool = after ?? text;
  const known = HARNESSES.find(({ name }) => name.test(tool));
  const model = before ?? /^[^:(]+: ?([\w./-]+)/.exec(tool)?.[1] ?? known?.model?.exec(tool)?.[1];
  return known ? agentOf(known.harness, model) : [];
}

/**
 * The bot that chose to merge, else the bot that opened the pull request. Where there is a receipt, Headlock merged.
 */
export function botAccount({ mergedBy, author, evidence }: MergeFinding): string | null {
  const isOwnChoice = evidence !== 'receipt' && mergedBy?.endsWith('[bot]') && !MERGE_BOTS.includes(mergedBy);
  const opener = author.bot ? author.login : null;
  return (isOwnChoice ? mergedBy : opener)?.replace(COPILOT_AGENT.alias, COPILOT_AGENT.login) ?? null;
}
