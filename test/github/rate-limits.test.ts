import { afterAll, afterEach, expect, test, vi } from 'vitest';
import { openApi } from '../../src/forges/github/api.ts';
import { lowestBudget } from '../../src/forges/http/budget.ts';
import { useGitHub } from './reading.ts';

const forge = useGitHub();
afterEach(() => void vi.useRealTimers());
// A pause is remembered by host and port, and a later file's stand-in may get the same port.
afterAll(() => void vi.resetModules());

/** Each call makes a new client, as each job does. */
async function limitedTo(limits, who = 'writer') {
  forge().enforceLimits(limits);
  forge().takeUsage();
  const world = await forge().world();
  const site = { forge: 'github', baseUrl: forge().url, repo: `acme/${world.repo.name}` } as const;
  const credential = { token: world.token(who), source: 'the test' };
  const api = (token = credential.token) => openApi({ site, env: {}, credential: { ...credential, token } });
  const tip = await world.tip('main');
  return {
    world,
    api,
    budget: () => lowestBudget(site.baseUrl, credential),
    read: () => api().query('{ viewer { login } }', {}),
    write: (token?) => api(token).http.write('POST', `${api().repoPath}/statuses/${tip}`, { state: 'pending' }),
  };
}

const LIMITED = { kind: 'rate-limited', retryAt: expect.any(String) };

test("the stand-in charges the 51 points of the example in GitHub's documentation", async () => {
  const { world, api } = await limitedTo({});
  // The example's three levels: 100, 50 and 60.
  const lists =
    'pullRequests(first: 100) { nodes { reviews(first: 50) { nodes { comments(first: 60) { nodes { id } } } } } }';
  await api().query(`{ repository(owner: "acme", name: "${world.repo.name}") { ${lists} } }`, {});
  expect(forge().takeUsage().points).toBe(51);
});

test.each([
  ['writer', 5000],
  ['github-actions[bot]', 1000],
])('the budget of %s is %i points, and callers see what is left', async (who, limit) => {
  const { read, budget } = await limitedTo({}, who);
  expect(budget()).toBeNull();
  await read();
  await read();
  expect(budget()).toMatchObject({ resource: 'graphql', limit, remaining: limit - 2 });
});

test('with no point left, a status can still be written', async () => {
  const { read, write, budget } = await limitedTo({ hourly: 2 });
  await read();
  await read();
  await expect(read()).rejects.toMatchObject(LIMITED);
  await write();
  expect(budget()).toMatchObject({ resource: 'graphql', remaining: 0 });
});

test("a secondary limit stops that credential's writes until it ends, and no other's", async () => {
  const { world, read, write } = await limitedTo({ writesPerMinute: 1 });
  await write();
  for (let tries = 0; tries < 3; tries++) await expect(write()).rejects.toMatchObject(LIMITED);
  expect(forge().takeUsage()).toMatchObject({ writes: 1, refused: 1 });
  await read();
  await write(world.token('alice'));
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 62_000 });
  await write();
});

test('a secondary limit that a read meets stops writes too', async () => {
  const { read, write } = await limitedTo({ graphqlPerMinute: 1 });
  await read();
  await expect(read()).rejects.toMatchObject(LIMITED);
  await expect(write()).rejects.toMatchObject(LIMITED);
  expect(forge().takeUsage()).toMatchObject({ writes: 0, refused: 1 });
});

test("a read's secondary limit lets a green status be withdrawn, and a write's does not", async () => {
  const { world, api, read } = await limitedTo({ graphqlPerMinute: 1, writesPerMinute: 1 });
  const path = `${api().repoPath}/statuses/${await world.tip('main')}`;
  const withdraw = () => api().http.write('POST', path, { state: 'pending' }, { withdraws: true });
  await read();
  await expect(read()).rejects.toMatchObject(LIMITED);
  await withdraw();
  for (let tries = 0; tries < 3; tries++) await expect(withdraw()).rejects.toMatchObject(LIMITED);
  expect(forge().takeUsage()).toMatchObject({ writes: 1, refused: 2 });
});

test('a secondary limit that names no time lasts a minute', async () => {
  const { write } = await limitedTo({ concurrent: 0 });
  const { retryAt } = await write().catch((error) => error);
  expect(Date.parse(retryAt) - Date.now()).toBeGreaterThan(50_000);
});
