// The marks that agents leave on a change when nobody records them.
import type { MergeFinding } from '../audit/finding.ts';
import { type Agent, agentOf } from './agent.ts';

/** Harnesses by the address with which they sign as co-author. `model` finds the model in the name beside it. */
const CO_AUTHORS: readonly { readonly harness: string; readonly address: RegExp; readonly model?: RegExp }[] = [
  { harness: 'claude-code', address: /^noreply@anthropic\.com$/, model: /^(claude (?!code\b)[^(]+)/ },
  { harness: 'codex', address: /^(noreply|codex)@openai\.com$/ },
  { harness: 'cursor', address: /^cursoragent@cursor\.com$/ },
  { harness: 'copilot', address: /^\d+\+copilot@users\.noreply\.github\.com$/ },
  { harness: 'aider', address: /@aider\.chat$/, model: /^aider \((.+)\)/ },
  { harness: 'openhands', address: /^openhands@all-hands\.dev$/ },
];

/** These merge what others have asked them to. */
const COURIERS = ['github-merge-queue[bot]', 'github-actions[bot]', 'mergify[bot]', 'kodiakhq[bot]'];

export function agentsInTrailers(trailers: MergeFinding['trailers']): Agent[] {
  const values = (wanted: string): string[] =>
    trailers.filter(({ key, value }) => key === wanted && value.trim()).map(({ value }) => value.slice(0, 200));
  const stated = values('agent-harness').flatMap((harness) => [
    agentOf(harness),
    ...values('agent-model').map((model) => agentOf(harness, model)),
    ...values('agent-config').map((config) => agentOf(harness, null, config)),
  ]);
  return stated.length > 0 ? stated : values('co-authored-by').flatMap(coAuthor);
}

function coAuthor(trailer: string): Agent | [] {
  const [name = '', address = ''] = trailer.toLowerCase().split(/[<>]/);
  const known = CO_AUTHORS.find((each) => each.address.test(address));
  return known ? agentOf(known.harness, known.model?.exec(name.trim())?.[1]) : [];
}

/** The bot that chose to merge, else the bot that opened the change. Where there is a receipt, Headlock merged. */
export function botAccount({ mergedBy, author, evidence }: MergeFinding): string | null {
  const isOwnChoice = evidence !== 'receipt' && mergedBy?.endsWith('[bot]') && !COURIERS.includes(mergedBy);
  if (isOwnChoice) return mergedBy;
  return author.bot ? author.login : null;
}
