import { expect, test } from 'vitest';
import { fetchInBatches } from '../../src/forges/halving.ts';
import { ForgeError } from '../../src/forges/http/error.ts';
import { fetchByCursor, fetchByNumber, wholeList } from '../../src/forges/paging.ts';

const pageTo = (endCursor, items = [1]) => ({ items, pageInfo: { hasNextPage: true, endCursor } });

test.each([null, 'same'])('a connection that goes on at the cursor %s is an error', async (cursor) => {
  await expect(fetchByCursor('things', pageTo('same'), async () => pageTo(cursor))).rejects.toMatchObject({
    kind: 'unavailable',
  });
});

test('a list with no end is too large', async () => {
  const tooLarge = { kind: 'too-large' };
  await expect(fetchByCursor('things', pageTo('a'), async (after) => pageTo(`${after}a`))).rejects.toMatchObject(
    tooLarge,
  );
  await expect(fetchByNumber('things', async (page) => ({ items: [], lastPage: page + 1 }))).rejects.toMatchObject(
    tooLarge,
  );
});

test('numbered pages come in order, and must add up to every stated total', async () => {
  const pages = await fetchByNumber('things', async (page) => ({ items: [page], lastPage: 3, total: 3 }));
  expect(wholeList('things', pages)).toEqual([1, 2, 3]);
  expect(() => wholeList('things', pages.with(1, { items: [2], lastPage: 3, total: 4 }))).toThrow('3 of 4');
});

async function batchesUnder(details) {
  const asked = [];
  const results = await fetchInBatches([1, 2, 3, 4, 5, 6], { current: 4, smallest: 1 }, async (batch) => {
    asked.push(batch.join(''));
    if (batch.includes(2)) throw new ForgeError('No.', 'Try again.', details);
    return batch;
  });
  const settled = await Promise.allSettled(results.map(async (result) => result()));
  return [asked, settled.map(({ value = '-' }) => value).join('')];
}

test.each([
  ['too heavy is halved', { tooHeavy: true }, ['1234', '12', '1', '2', '3', '4', '5', '6'], '1-3456'],
  ['refused spoils no other', { status: 403 }, ['1234', '56'], '----56'],
  ['rate-limited is the last', { retryAt: '2099-01-01T00:00:00Z' }, ['1234'], '------'],
])('a batch that is %s', async (_name, details, asked, results) => {
  expect(await batchesUnder(details)).toEqual([asked, results]);
});
