import { createSign } from 'node:crypto';
import { expect, test, vi } from 'vitest';
import { startGitHub } from './github/index.ts';
import { testWorldPromises } from './promises.ts';

const forge = testWorldPromises(startGitHub);

async function call(token, method, path, body?, accept = 'application/json') {
  const headers = { authorization: `Bearer ${token}`, accept };
  const response = await fetch(`${forge().url}/api${path}`, {
    method,
    headers,
    ...(body && { body: JSON.stringify(body) }),
  });
  const text = await response.text();
  return { status: response.status, body: accept === 'application/json' ? JSON.parse(text) : text };
}

function client(world, token = world.env.GH_ENTERPRISE_TOKEN) {
  const graphql = async (query) => (await call(token, 'POST', '/graphql', { query })).body;
  const ask = (fields) => graphql(`{ repository(owner: "acme", name: "${world.repo.name}") { ${fields} } }`);
  async function read(fields) {
    const { data, errors } = await ask(fields);
    expect(errors).toBeUndefined();
    return data.repository;
  }
  const rest = (method, path, body?, accept?) =>
    call(token, method, `/v3/repos/acme/${world.repo.name}${path}`, body, accept);
  return {
    graphql,
    ask,
    read,
    rest,
    pull: async (fields, number = 1) => (await read(`pullRequest(number: ${number}) { ${fields} }`)).pullRequest,
  };
}
const writerOf = (world) => client(world, world.writerEnv.HEADLOCK_WRITER_TOKEN);

test('shows what happened to a change, dated in order', async () => {
  const world = await forge().world();
  const change = await world.open({ 'a.txt': 'a\n' });
  const first = change.head;
  await change.review('alice', 'approve');
  await change.push({ 'b.txt': 'b\n' }, { force: true, signed: 'github' });
  change.repointReviews();
  await change.dismiss('alice');
  await change.check('test', 'failure');
  await change.check('test', 'running');
  await change.check('test', 'success');
  await (await change.comment('greptile', 'one')).edit('bob', 'two');
  await change.thread('bob', 'b.txt');
  await change.label('hotfix');
  const pull = await client(world).pull(`
    mergeable mergeStateStatus reviewDecision isMergeQueueEnabled stackEntry { position } headRef { target { oid } }
    files(first: 100) { nodes { path changeType additions } } reviewThreads(first: 9) { nodes { path isResolved } }
    reviews(first: 1) { pageInfo { hasNextPage } nodes { state submittedAt authorCanPushToRepository commit { oid } } }
    comments(last: 9) { nodes { body author { __typename login ... on Bot { databaseId } } userContentEdits(first: 9) { nodes { editor { login } } } } }
    timelineItems(last: 9, itemTypes: [HEAD_REF_FORCE_PUSHED_EVENT, REVIEW_DISMISSED_EVENT, LABELED_EVENT]) { nodes {
      ... on HeadRefForcePushedEvent { createdAt beforeCommit { oid } } ... on ReviewDismissedEvent { previousReviewState }
      ... on LabeledEvent { label { name } actor { login } } } }
    commits(last: 1) { nodes { commit { signature { wasSignedByGitHub } status { state } checkSuites(first: 9) { nodes {
      conclusion app { slug } workflowRun { event runAttempt workflow { name } }
      checkRuns(first: 9, filterBy: { checkType: ALL }) { nodes { conclusion } } } } } } }`);
  expect(pull).toMatchObject({
    mergeable: 'UNKNOWN',
    files: { nodes: [{ path: 'b.txt', changeType: 'ADDED', additions: 1 }] },
    reviewThreads: { nodes: [{ path: 'b.txt', isResolved: false }] },
    reviews: { pageInfo: { hasNextPage: true }, nodes: [{ state: 'DISMISSED', commit: { oid: change.head } }] },
    timelineItems: {
      nodes: [{ beforeCommit: { oid: first } }, { previousReviewState: 'APPROVED' }, { label: { name: 'hotfix' } }],
    },
  });
  expect(pull.comments.nodes[0]).toEqual({
    body: 'two',
    author: { __typename: 'Bot', login: 'greptile-apps', databaseId: 165735046 },
    userContentEdits: { nodes: [{ editor: { login: 'bob' } }, { editor: { login: 'greptile-apps' } }] },
  });
  expect(pull.commits.nodes[0].commit.checkSuites.nodes).toMatchObject([
    {
      conclusion: 'SUCCESS',
      workflowRun: { runAttempt: 2 },
      checkRuns: { nodes: [{ conclusion: 'FAILURE' }, { conclusion: 'SUCCESS' }] },
    },
  ]);
  expect(pull.reviews.nodes[0].submittedAt < pull.timelineItems.nodes[0].createdAt).toBe(true);
});

test('only REST tells the old path of a rename, and the diff is as git writes it', async () => {
  const world = await forge().world();
  await world.commit({ 'auth/a.ts': 'secret\n', 'n.txt': '1\n2\n3\n' });
  const change = await world.open({ 'auth/a.ts': null, 'docs/a.ts': 'secret\n', 'n.txt': '1\ntwo\n3\n' });
  const { pull, rest } = client(world);
  expect((await pull('files(first: 1) { nodes { path changeType } }')).files.nodes).toEqual([
    { path: 'docs/a.ts', changeType: 'RENAMED' },
  ]);
  expect((await rest('GET', '/pulls/1/files')).body[0].previous_filename).toBe('auth/a.ts');
  const { body } = await rest('GET', `/compare/main...${change.head}`, undefined, 'application/vnd.github.diff');
  expect(body).toContain('+++ b/n.txt\n@@ -1,3 +1,3 @@\n 1\n-2\n+two\n 3\n');
  expect((await rest('GET', `/git/trees/${change.head}?recursive=1`)).body.tree.map(({ path }) => path)).toEqual([
    'README.md',
    'docs',
    'docs/a.ts',
    'n.txt',
  ]);
  expect(atob((await rest('GET', '/contents/auth/a.ts?ref=main')).body.content)).toBe('secret\n');
  expect((await rest('GET', `/commits/${change.head}`)).body.files).toHaveLength(2);
  await world.commit({ 'n.txt': '1\nzwei\n3\n' });
  expect(await pull('mergeable mergeStateStatus')).toEqual({ mergeable: 'UNKNOWN', mergeStateStatus: 'UNKNOWN' });
  expect(await pull('mergeable')).toEqual({ mergeable: 'CONFLICTING' });
});

test.each([
  ['pullRequests(first: 101) { nodes { id } }', 'EXCESSIVE_PAGINATION'],
  ['pullRequests { nodes { id } }', 'MISSING_PAGINATION_BOUNDARIES'],
  [
    'pullRequests(first: 100) { nodes { reviews(first: 100) { nodes { comments(first: 50) { nodes { id } } } } } }',
    'MAX_NODE_LIMIT_EXCEEDED',
  ],
  ['pullRequest(number: 9) { id }', 'NOT_FOUND'],
  ['defaultBranchRef { target { ... on Commit { file(path: "none") { mode } } } }', 'NOT_FOUND'],
])('%s is %s', async (fields, type) => {
  expect((await client(await forge().world()).ask(fields)).errors).toMatchObject([{ type }]);
});

test("shows a renamed label, a run's text and a fork's pushes", async () => {
  const world = await forge().world();
  const change = await world.open({ 'a.txt': 'a\n' }, { fork: true });
  await change.push({ 'b.txt': 'b\n' });
  await change.label('typo');
  world.renameLabel('typo', 'hotfix');
  const { id } = change.suite({ app: 'claude' }).run('Review', 'neutral', { text: 'Fine.' });
  const { pull, rest } = client(world);
  const { timelineItems } = await pull(
    'timelineItems(last: 1) { nodes { ... on LabeledEvent { createdAt label { name updatedAt } } } }',
  );
  const [{ createdAt, label }] = timelineItems.nodes;
  expect([label.name, label.updatedAt > createdAt]).toEqual(['hotfix', true]);
  expect((await rest('GET', `/check-runs/${id}`)).body.output.text).toBe('Fine.');
  const { body } = await call(world.env.GH_ENTERPRISE_TOKEN, 'GET', `/v3/repos/coder/${world.repo.name}/activity`);
  expect(body).toMatchObject([{ activity_type: 'push', after: change.head }, { activity_type: 'branch_creation' }]);
});

test('lists stop at 3,000 files and 250 commits', async () => {
  const world = await forge().world();
  const change = await world.open(world.seed.files(3001));
  for (let count = 0; count < 250; count++) await change.push({});
  const { pull, rest } = client(world);
  const { changedFiles, files, commits } = await pull(
    'changedFiles files { totalCount } commits(last: 1) { totalCount nodes { commit { oid } } }',
  );
  expect([changedFiles, files.totalCount, commits.totalCount]).toEqual([3001, 3000, 251]);
  expect(commits.nodes[0].commit.oid).toBe(change.pull.head.parents[0].oid);
  expect((await rest('GET', '/pulls/1/files?per_page=100&page=31')).body).toEqual([]);
});

test('a field that it does not model fails the forge when it stops', async () => {
  const other = await startGitHub();
  const { env } = await other.world();
  const logged = vi.spyOn(console, 'error').mockImplementation(() => {});
  const headers = { authorization: `token ${env.GH_ENTERPRISE_TOKEN}` };
  await fetch(`${other.url}/api/graphql`, { method: 'POST', headers, body: '{"query":"{ viewer { bio } }"}' });
  logged.mockRestore();
  await expect(other.stop()).rejects.toThrow('does not model User.bio');
});

test('the read token posts statuses, but neither merges nor sees what only admins do', async () => {
  const world = await forge().world();
  const change = await world.open({ 'a.txt': 'a\n' });
  await world.protect('main', { requiredChecks: [{ context: 'test', app: 'github-actions' }] });
  world.ruleset({ requiredChecks: ['gate'], bypass: ['admins'] });
  const fields = `baseRef { refUpdateRule { requiredStatusCheckContexts } branchProtectionRule { requiredStatusChecks { app { databaseId } } }
    rules(first: 9) { nodes { repositoryRuleset { bypassActors(first: 9) { totalCount } }
      parameters { ... on RequiredStatusChecksParameters { requiredStatusChecks { context integrationId } } } } } }`;
  const { pull, rest } = client(world);
  expect((await pull(fields)).baseRef).toEqual({
    refUpdateRule: { requiredStatusCheckContexts: ['test'] },
    branchProtectionRule: null,
    rules: {
      nodes: [
        {
          repositoryRuleset: { bypassActors: null },
          parameters: { requiredStatusChecks: [{ context: 'gate', integrationId: null }] },
        },
      ],
    },
  });
  expect((await client(world, world.token('owner')).pull(fields)).baseRef.branchProtectionRule).toEqual({
    requiredStatusChecks: [{ app: { databaseId: 15368 } }],
  });
  expect((await rest('GET', '/branches/main')).body.protection.required_status_checks.checks).toEqual([
    { context: 'test', app_id: 15368 },
  ]);
  expect((await rest('GET', '/branches/main/protection')).status).toBe(403);
  expect((await rest('PUT', '/pulls/1/merge', {})).status).toBe(403);
  expect((await client(world, 'wrong').rest('GET', '')).status).toBe(401);

  const merge = async (sha) => (await writerOf(world).rest('PUT', '/pulls/1/merge', { sha })).status;
  await change.check('test', 'success');
  expect(await merge(change.head)).toBe(405);
  expect((await rest('POST', `/statuses/${change.head}`, { context: 'gate', state: 'success' })).status).toBe(201);
  expect([await merge(await world.tip('main')), await merge(change.head), await merge(change.head)]).toEqual([
    409, 200, 405,
  ]);
  expect((await rest('GET', '/activity?ref=main')).body[0]).toMatchObject({
    activity_type: 'pr_merge',
    actor: { login: 'writer' },
  });
});

test('the queue combines its entries, and lands those that are green', async () => {
  const world = await forge().world();
  world.ruleset({ mergeQueue: true, requiredChecks: ['test'] });
  const { graphql, pull, read } = writerOf(world);
  const ids = [];
  for (const { number, head } of world.seed.changes(3)) {
    ids.push((await pull('id', number)).id);
    await graphql(
      `mutation { enqueuePullRequest(input: { pullRequestId: "${ids.at(-1)}", expectedHeadOid: "${head}" }) { clientMutationId } }`,
    );
  }
  world.queue.form();
  await graphql(`mutation { dequeuePullRequest(input: { id: "${ids[1]}" }) { clientMutationId } }`);
  const [first, second] = world.queue.form();
  const { mergeQueue } = await read(
    'mergeQueue { entries(last: 1) { nodes { position baseCommit { oid } headCommit { oid } } } }',
  );
  expect(mergeQueue.entries.nodes).toEqual([
    { position: 2, baseCommit: { oid: first.head }, headCommit: { oid: second.head } },
  ]);
  await first.check('test', 'success');
  expect([world.queue.land(), world.queue.numbers(), await world.tip('main')]).toEqual([[1], [3], first.head]);
});

test('a branch is deleted only at the expected commit', async () => {
  const world = await forge().world();
  const tip = await world.commit({ 'a.txt': 'a\n' }, { branch: 'old' });
  const { graphql, read } = writerOf(world);
  const { id } = await read('id');
  const remove = (before) =>
    graphql(
      `mutation { updateRefs(input: { repositoryId: "${id}", refUpdates: [{ name: "refs/heads/old", beforeOid: "${before}", afterOid: "${'0'.repeat(40)}" }] }) { clientMutationId } }`,
    );
  await remove(await world.tip('main'));
  expect(await world.tip('old')).toBe(tip);
  await remove(tip);
  expect(await world.tip('old')).toBeNull();
});

test('an app gets a token only with its own key, and no wider than it asked', async () => {
  const [world, other] = [await forge().world(), await forge().world()];
  const app = forge().app();
  const now = Math.floor(Date.now() / 1000);
  const claims = [{ alg: 'RS256' }, { iss: app.id, iat: now - 60, exp: now + 500 }]
    .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
    .join('.');
  const request = { repositories: [world.repo.name], permissions: { contents: 'read' } };
  const mint = (key) =>
    call(
      `${claims}.${createSign('RSA-SHA256').update(claims).sign(key, 'base64url')}`,
      'POST',
      `/v3/app/installations/${app.installation.id}/access_tokens`,
      request,
    );
  expect((await mint(forge().app().key)).status).toBe(401);
  const { token } = (await mint(app.key)).body;
  expect(app.installation.minted).toEqual([{ token, request }]);
  const status = async (target, path) => (await client(target, token).rest('GET', path)).status;
  expect([
    await status(world, '/branches/main'),
    await status(world, '/pulls'),
    await status(other, '/branches/main'),
  ]).toEqual([200, 403, 404]);
});

test('seeded merges and branches page whole, and lie in the past', async () => {
  const world = await forge().world();
  world.seed.merges(250);
  world.seed.branches(30);
  const { read } = client(world);
  const merges = [];
  for (let after = null, more = true; more; ) {
    const { pullRequests } = await read(`pullRequests(states: MERGED, first: 100, after: ${JSON.stringify(after)},
      orderBy: { field: UPDATED_AT, direction: DESC }) { pageInfo { endCursor hasNextPage } nodes { number mergedAt changedFiles } }`);
    merges.push(...pullRequests.nodes);
    ({ endCursor: after, hasNextPage: more } = pullRequests.pageInfo);
  }
  expect(new Set(merges.map(({ number }) => number)).size).toBe(260);
  expect(merges.every(({ mergedAt, changedFiles }) => Date.parse(mergedAt) < Date.now() && changedFiles === 1)).toBe(
    true,
  );
  const { refs } = await read(
    'refs(refPrefix: "refs/heads/", first: 1) { totalCount nodes { compare(headRef: "main") { behindBy } } }',
  );
  expect(refs).toEqual({ totalCount: 31, nodes: [{ compare: { behindBy: 1 } }] });
});
