import { expect, test } from 'vitest';
import { Failure } from '../../src/forges/github/answer.ts';
import { openSelect } from '../../src/forges/github/shared-queries.ts';
import { ForgeError } from '../../src/forges/http/error.ts';

/** Answers each field with its own text, and times out on a query that holds `heavy`. */
function setUp() {
  const queries = [];
  const select = openSelect(async (query) => {
    queries.push(query);
    if (query.includes('heavy')) throw new ForgeError('Timed out.', 'Try again.', { transient: true, tooHeavy: true });
    const answerTo = (field) => (field === 'hidden' ? new Failure('FORBIDDEN', 'No.') : field);
    return Object.fromEntries(
      [...query.matchAll(/(s\d+): (\w+)/g)].map(([, alias, field]) => [alias, answerTo(field)]),
    );
  });
  const selectAll = (fields) => Promise.all(fields.map((field) => select(field).catch(() => 'failed')));
  return { queries, selectAll };
}

test("a shared query gives each read its own answer, and no other's failure", async () => {
  const answers = await setUp().selectAll(['a', 'hidden', 'b', 'heavy', 'c']);
  expect(answers).toEqual(['a', expect.any(Failure), 'b', 'failed', 'c']);
});

test('reads share a query again after a time-out', async () => {
  const { queries, selectAll } = setUp();
  await selectAll(['heavy', 'a']);
  queries.length = 0;
  expect([await selectAll(['a', 'b', 'c']), queries.length]).toEqual([['a', 'b', 'c'], 1]);
});
