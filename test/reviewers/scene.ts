import { afterAll, beforeAll, expect } from 'vitest';
import { decide, judge } from '../../src/index.ts';
import { expectDecision, worldWith } from '../support/judging.ts';
import { startGitHub } from '../worlds/github/index.ts';

export const BOTS = {
  greptile: 'greptile-apps[bot]',
  fullsend: 'fullsend-ai-review[bot]',
  coderabbit: 'coderabbitai[bot]',
  copilot: 'copilot-pull-request-reviewer[bot]',
  claude: 'claude[bot]',
  bugbot: 'cursor[bot]',
  codex: 'chatgpt-codex-connector[bot]',
};
export const OTHER = 'a'.repeat(40);
export const fenced = (text) => `\`\`\`html\n${text}\n\`\`\``;

const reversed = (part) => (part.observed ? { ...part, value: part.value.toReversed() } : part);

/** Starts the stand-in for a test file. Gives a way to open a green change under one `review` rule. */
export function useScenes() {
  let forge;
  beforeAll(async () => {
    forge = await startGitHub();
  });
  afterAll(() => forge?.stop());

  return async (review, options = {}) => {
    const world = await worldWith(forge, [{ id: 'ai', review }]);
    const change = await world.open({ 'src/app.ts': 'export {};\n' }, options);
    await change.check('test', 'success');
    const bot = BOTS[review.by] ?? review.by;
    let pushes = 0;
    return {
      world,
      change,
      bot,
      comment: (body, by = bot) => change.comment(by, body),
      review: (body, state = 'comment', commit?) => change.review(bot, state, { body, commit }),
      /** Gives the head that it replaced. */
      async push(pushOptions?) {
        const old = change.head;
        await change.push({ 'src/app.ts': `export const app = ${++pushes};\n` }, pushOptions);
        await change.check('test', 'success');
        return old;
      },
    };
  };
}

/** Also asserts that the lists give the same results backwards. Gives the rule's message. */
export async function expectScene({ world, change }, verdict, ...codes) {
  const { decision, policy, evidence } = await judge(change.url, { env: world.env });
  expectDecision(decision, verdict, ...codes);
  const { comments, reviews, checks } = evidence;
  const backwards = {
    ...evidence,
    comments: reversed(comments),
    reviews: reversed(reviews),
    checks: reversed(checks),
  };
  expect(decide(policy, backwards, evidence.readAt).results).toEqual(decision.results);
  return decision.results.find(({ id }) => id === 'ai').message;
}
