import { expect, test } from 'vitest';
import { nameOf } from '../../src/audit/agents/agent.ts';
import { agentsInTrailers, botAccount } from '../../src/audit/agents/traces.ts';
import { trailersOf } from '../../src/core/audit/messages.ts';

const NOREPLY = '@users.noreply.github.com';

test.each([
  ['Made-with: Cursor', ['cursor']],
  ['Assisted-by: Claude:claude-opus-4-6 sparse', ['claude-code/claude-opus-4-6']],
  ['Assisted-by: Claude Code (Anthropic)', ['claude-code']],
  ['Assisted-By: Claude <noreply@anthropic.com>', ['claude-code']],
  ['Assisted-by: Claude Opus 4.5 via GitHub Copilot', ['copilot/claude-opus-4.5']],
  ['Generated-by: OpenAI Codex', ['codex']],
  ['Generated-by: protoc 3.21', []],
  ['Assisted-by: Claude Example <claude@example.com>', []],
  ['Assisted-by: Devin Example', []],
  [`Co-authored-by: Devin AI <158243242+devin-ai-integration[bot]${NOREPLY}>`, ['devin']],
  [`Co-authored-by: google-labs-jules[bot] <161369871+google-labs-jules[bot]${NOREPLY}>`, ['jules']],
  [`Co-authored-by: Copilot <198982749+Copilot${NOREPLY}>`, ['copilot']],
  [`Co-authored-by: Copilot <175728472+Copilot${NOREPLY}>`, []],
  [
    'Co-authored-by: Claude Opus 4.6 <noreply@anthropic.com>\nAssisted-by: Claude:claude-opus-4-6',
    ['claude-code/claude-opus-4.6'],
  ],
])('%s names %j', (trailers, agents) => {
  expect(agentsInTrailers(trailersOf([`Add a retry\n\n${trailers}`])).map(nameOf)).toEqual(agents);
});

test.each(['Copilot', 'copilot-swe-agent[bot]'])("Copilot's coding agent is one account, also as %s", (login) => {
  expect(botAccount({ mergedBy: 'alice', author: { login, bot: true } })).toBe('copilot-swe-agent[bot]');
});
