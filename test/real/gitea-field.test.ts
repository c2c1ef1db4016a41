// States of real repositories that Gitea or Forgejo shows in its own way.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { connect } from '../../src/forges/index.ts';
import { parseRepoUrl } from '../../src/forges/urls.ts';
import { judge } from '../../src/gate/check/run.ts';
import { auditOf, gistsOf } from '../audit/support.ts';
import {
  APPROVED,
  CI,
  codesOf,
  expectDecision,
  messagesOf,
  policyText,
  readyChange,
  worldWith,
} from '../support/judging.ts';
import { startGitea } from '../worlds/gitea/index.ts';
import { secondAfter, until } from '../worlds/gitea/wait.ts';
import { editJson, tap } from '../worlds/tap.ts';

const LINES = Array.from({ length: 20 }, (_unused, index) => `line ${index}\n`).join('');
const THREADS = { id: 'threads', threads: {} };

let forge;
let world;
beforeAll(async () => {
  forge = await startGitea({ actions: true });
  world = await worldWith(forge, [CI, APPROVED, THREADS], { files: { 'shared.txt': LINES, 'gone.txt': 'gone\n' } });
});
afterAll(() => forge?.stop());

async function check(url, options) {
  const { decision, evidence } = await judge(url, options);
  return { ...decision, evidence };
}

async function expectVerdict(own, change, verdict, ...codes) {
  return expectDecision(await check(change.url, { env: own.env }), verdict, ...codes);
}

/** Judges with one kind of answer rewritten, for what this Gitea cannot be made to say. */
async function checkWith(own, change, match, edit) {
  const wire = await tap(own);
  wire.fail(match, typeof edit === 'function' ? editJson(edit) : edit.fault);
  return check(wire.url(change.url), { env: wire.env }).finally(() => wire.stop());
}

async function evidenceOf(own, change) {
  return (await check(change.url, { env: own.env })).evidence;
}

describe('the policy', () => {
  test('is found under either extension, and so are near misses', async () => {
    const own = await forge.world();
    const change = await own.open({ 'a.txt': 'a\n' });
    const reader = await connect(parseRepoUrl(own.repoUrl, own.env), own.env);
    const lookUp = async () => (await reader.readChange(change.number)).policyFile;
    await own.commit({ 'headlock.yml': 'a', '.forgejo/headlock.yaml': 'b', 'docs/headlock.yml': 'c' });
    expect(await lookUp()).toMatchObject({ value: { text: null, found: ['headlock.yml', '.forgejo/headlock.yaml'] } });
    await own.commit({ '.headlock.yaml': 'long' });
    expect(await lookUp()).toMatchObject({ value: { text: 'long', found: ['.headlock.yaml'] } });
    await own.commit({ '.headlock.yml': 'short' });
    expect(await lookUp()).toMatchObject({ value: { text: 'short', found: ['.headlock.yml', '.headlock.yaml'] } });
    const { id } = await own.api('owner', 'GET', '');
    expect((await reader.readChange(change.number)).change).toMatchObject({ repoId: `${id}`, defaultBranch: 'main' });
  });

  test('in .headlock.yaml decides an audit, where access that came after the merge proves nothing', async () => {
    const own = await forge.world();
    await own.commit({ '.headlock.yaml': policyText([APPROVED]) });
    for (const by of ['alice', 'stranger'] as const) {
      const change = await own.open({ [by]: 'a\n' }, { title: by });
      await change.review(by, 'approve');
      await change.merge();
    }
    await own.api('owner', 'PUT', '/collaborators/stranger', { permission: 'write' });
    const gists = gistsOf(await auditOf({ ...own, env: { ...own.env, GITEA_TOKEN: own.tokens.owner } }));
    expect(gists).toEqual({ alice: 'clean', stranger: expect.stringMatching(/^unknown/) });
  });
});

describe('an objection', () => {
  async function objected() {
    const change = await readyChange(world);
    await change.review('bob', 'request-changes');
    return change;
  }

  test("is replaced, not dismissed, by its author's next verdict", async () => {
    const change = await objected();
    await change.review('bob', 'approve');
    const { evidence } = await expectVerdict(world, change, 'allow');
    expect(evidence.reviews).toMatchObject({
      value: [{ state: 'approved' }, { state: 'changes-requested' }, { state: 'approved' }],
    });
  });

  test('stands when the author dismisses it, or deletes the record of that, until a person dismisses it', async () => {
    const change = await objected();
    await change.dismiss('bob', 'coder');
    expect((await check(change.url, { env: world.env })).verdict).toBe('hold');
    const timeline = await world.api('coder', 'GET', `/issues/${change.number}/timeline`);
    await world.postForm('coder', `/comments/${timeline.find(({ type }) => type === 'dismiss_review').id}/delete`);
    const { verdict, evidence } = await check(change.url, { env: world.env });
    expect(evidence.reviews).toMatchObject({ value: [{}, { dismissal: { by: null } }] });
    expect(verdict).toBe('hold');
    await change.dismiss('bob', 'owner');
    await expectVerdict(world, change, 'allow');
  });

  test('stands when the author dismisses it along with an older review', async () => {
    const change = await objected();
    const [, older] = await world.api('coder', 'GET', `/pulls/${change.number}/reviews`);
    await change.review('bob', 'request-changes');
    await world.api('owner', 'PUT', '/collaborators/coder', { permission: 'admin' });
    const dismissal = { message: 'Old.', priors: true };
    await world.api('coder', 'POST', `/pulls/${change.number}/reviews/${older.id}/dismissals`, dismissal);
    await world.api('owner', 'PUT', '/collaborators/coder', { permission: 'write' });
    const { verdict, evidence } = await check(change.url, { env: world.env });
    expect(evidence.reviews).toMatchObject({ value: [{}, {}, { dismissal: { by: { login: 'coder' } } }] });
    expect(verdict).toBe('hold');
  });

  test("in a thread stays open when someone deletes the thread's remarks, until its author approves", async () => {
    const change = await readyChange(world);
    await change.thread('bob', 'src/app.ts');
    const reviews = `/pulls/${change.number}/reviews`;
    const [, { id }] = await world.api('coder', 'GET', reviews);
    const [remark] = await world.api('coder', 'GET', `${reviews}/${id}/comments`);
    await world.postForm('coder', `/comments/${remark.id}/delete`);
    await expectVerdict(world, change, 'hold', 'threads-open');
    await change.review('bob', 'approve');
    await expectVerdict(world, change, 'allow');
  });

  test("in a thread whose remarks are gone ends when its review is deleted, and is none if it was the author's", async () => {
    const change = await readyChange(world);
    const reviews = `/pulls/${change.number}/reviews`;
    const withdrawn = async (by) => {
      await change.thread(by, 'src/app.ts');
      const { id } = (await world.api(by, 'GET', reviews)).at(-1);
      const [remark] = await world.api(by, 'GET', `${reviews}/${id}/comments`);
      await world.postForm(by, `/comments/${remark.id}/delete`);
      return id;
    };
    await withdrawn('coder');
    await expectVerdict(world, change, 'allow');
    const id = await withdrawn('bob');
    expect((await expectVerdict(world, change, 'hold', 'threads-open')).results[0].next).toContain(
      'delete that review',
    );
    await world.api('bob', 'DELETE', `${reviews}/${id}`);
    await expectVerdict(world, change, 'allow');
  });
});

describe('the files', () => {
  test('count no lines provably only where the content is the same, or empty', async () => {
    const limit = { id: 'small', change: { 'max-lines': 200 } };
    const own = await worldWith(forge, [limit], { files: { 'old.txt': LINES, 'run.sh': 'true\n' } });
    const moved = { 'old.txt': null, 'new.txt': LINES, 'run.sh': { content: 'true\n', mode: '100755' }, empty: '' };
    const { files } = await evidenceOf(own, await own.open(moved));
    expect(files).toMatchObject({ value: Array(3).fill({ noLinesChanged: true }) });
    const script = await own.open({ 'big.sh': `#\0\n${'true\n'.repeat(5000)}` });
    const { verdict, evidence } = await check(script.url, { env: own.env });
    expect(evidence.files).toEqual({
      observed: true,
      value: [{ path: 'big.sh', previousPath: null, status: 'added', additions: 0, deletions: 0 }],
    });
    expect(verdict).not.toBe('allow');
  });

  test.for([
    ['an empty commit', {}],
    ['no commit', null],
  ])('of a pull request with %s are none, and a person can approve it', async ([, files]) => {
    const { evidence } = await expectVerdict(world, await readyChange(world, files), 'allow');
    expect(evidence.files).toEqual({ observed: true, value: [] });
  });

  test('are too many to list, by that name', async () => {
    const fault = async (forward) => {
      const answer = await forward();
      return { ...answer, headers: { ...answer.headers, 'x-total-count': '20001' } };
    };
    const { evidence } = await checkWith(world, await readyChange(world), /\/files\?/, { fault });
    expect(evidence.files).toMatchObject({ observed: false, kind: 'too-large' });
  });
});

describe('a merge of the base', () => {
  test('makes the approver no author, even in a file that both sides changed, unless it holds more', async () => {
    const own = await worldWith(forge, [APPROVED], { files: { 'shared.txt': LINES } });
    const change = await own.open({ 'shared.txt': `first\n${LINES}` });
    const before = change.head;
    const base = await own.commit({ 'shared.txt': `${LINES}last\n`, 'other.txt': 'other\n' });
    await change.updateBranch('alice');
    await change.review('alice', 'approve');
    await expectVerdict(own, change, 'allow');

    for (const [index, extra] of [{ 'shared.txt': `first\n${LINES}last\nmore\n` }, { 'other.txt': null }].entries()) {
      const tree = `${await own.clone.commit(change.head, extra, 'alice', 'More')}^{tree}`;
      const identity = ['-c', 'user.name=alice', '-c', 'user.email=alice@example.invalid'];
      const merge = await own.clone.git('alice', [
        ...identity,
        'commit-tree',
        tree,
        '-p',
        before,
        '-p',
        base,
        '-m',
        'Merge',
      ]);
      await own.clone.push(own.remote, 'alice', merge, `merged-${index}`);
      const loaded = await own.open(null, { branch: `merged-${index}` });
      await loaded.review('alice', 'approve');
      await expectVerdict(own, loaded, 'wait', 'approval-missing');
    }
  });
});

describe('"not mergeable"', () => {
  const rechecking = (pull) => (pull.mergeable = false);

  test('tells a draft only that it is one', async () => {
    await expectVerdict(world, await readyChange(world, undefined, { draft: true }), 'hold', 'change-draft');
  });

  test('is a conflict only where both sides changed the same lines, and else names both causes', async () => {
    const own = await worldWith(forge, [CI], { files: { 'shared.txt': LINES, 'gone.txt': 'gone\n' } });
    const apart = await readyChange(own, { 'shared.txt': `first\n${LINES}` });
    const clashing = await readyChange(own, { 'shared.txt': `${LINES}mine\n` });
    const deleting = await readyChange(own, { 'gone.txt': null });
    await own.commit({ 'shared.txt': `${LINES}theirs\n`, 'gone.txt': 'kept\n' });
    const [checking, , unproven] = await Promise.all([
      checkWith(own, apart, /\/pulls\/\d+$/, rechecking),
      expectVerdict(own, clashing, 'hold', 'merge-conflict'),
      expectVerdict(own, deleting, 'wait', 'mergeability-pending'),
    ]);
    expectDecision(checking, 'wait', 'mergeability-pending');
    expect(unproven.results.find(({ code }) => code === 'mergeability-pending').next).toContain('rebase');
  });
});

describe('statuses', () => {
  test('do not make an approval stale that came before the first, where no push is on record', async () => {
    const change = await world.open({ 'a.txt': 'a\n' });
    await change.review('alice', 'approve');
    await secondAfter(Date.now());
    await change.check('test', 'success');
    const forget = (events) => events?.forEach((event) => event.type === 'pull_push' && (event.body = '{}'));
    expectDecision(await checkWith(world, change, /\/timeline/, forget), 'allow');
  });

  test("of Actions show a fork's run that awaits approval, a cancelled job, and the log's page", async () => {
    const job = { 'runs-on': 'none', steps: [{ run: 'true' }] };
    const workflow = { name: 'CI', on: 'pull_request', jobs: { test: job, after: { ...job, needs: 'test' } } };
    const own = await worldWith(forge, [CI], { files: { '.gitea/workflows/ci.yml': JSON.stringify(workflow) } });
    const change = await own.open({ 'a.txt': 'a\n' }, { by: 'stranger', fork: true });
    const posted = (count) => until('the statuses', async () => (await change.statuses()).length >= count);
    const checks = async () => (await evidenceOf(own, change)).checks['value'];

    await posted(2);
    const url = expect.stringContaining(`${own.repoUrl}/actions/runs/1/jobs/`);
    expect(await checks()).toMatchObject(Array(2).fill({ state: 'running', awaitingApproval: true, url }));
    await own.postForm('owner', '/actions/runs/1/cancel');
    await posted(4);
    expect((await checks()).filter(({ awaitingApproval }) => awaitingApproval)).toEqual([]);
    expect((await checks()).slice(-2)).toMatchObject(Array(2).fill({ state: 'failure', cancelled: true }));
  });

  test.for([
    { creator: null, before: [], verdict: 'hold' },
    { creator: { id: -2, login: 'forgejo-actions' }, before: ['failure'], verdict: 'hold' },
    { creator: { id: -2, login: 'forgejo-actions' }, before: ['success'], verdict: 'allow' },
  ])("of Forgejo's Actions call a skip a success: after $before, $verdict", async ({ creator, before, verdict }) => {
    const change = await world.open({ 'a.txt': 'a\n' });
    await change.review('alice', 'approve');
    const context = 'CI / test (pull_request)';
    const post = (state, description = '') =>
      world.api('ci', 'POST', `/statuses/${change.head}`, { context, state, description });
    for (const state of [...before, 'pending']) await post(state);
    await post('success', 'Has been skipped');
    const decision = await checkWith(world, change, /\/statuses\//, (rows) =>
      rows.forEach((row) => (row.creator = creator)),
    );
    expect(decision.verdict, messagesOf(decision)).toBe(verdict);
    expect(codesOf(decision)).not.toContain('check-missing');
  });
});

describe('settings', () => {
  test("Forgejo's apply_to_admins keeps administrators from bypassing the protection", async () => {
    const own = await worldWith(forge, [{ id: 'protected', protections: {} }]);
    await own.api('owner', 'POST', '/branch_protections', { rule_name: 'main', block_admin_merge_override: true });
    const change = await own.open({ 'a.txt': 'a\n' });
    const asOwner = { ...own, env: { ...own.env, GITEA_TOKEN: own.tokens.owner } };
    for (const [applies, bypassers] of [
      [true, []],
      [false, ['administrators']],
    ]) {
      const { evidence } = await checkWith(asOwner, change, /\/branch_protections\//, (rule) => {
        delete rule.block_admin_merge_override;
        rule.apply_to_admins = applies;
      });
      expect(evidence.protection).toMatchObject({ value: { bypassers } });
    }
  });

  test('.forgejo/CODEOWNERS is read, and a team that the token is not in says how to see it', async () => {
    const team = { name: 'docs', permission: 'read', units: ['repo.code'] };
    const { id } = await forge.api('owner', 'POST', '/orgs/acme/teams', team);
    await forge.api('owner', 'PUT', `/teams/${id}/members/alice`);
    const files = { '.forgejo/CODEOWNERS': 'src/.* @acme/docs\n' };
    const own = await worldWith(forge, [{ id: 'owners', approvals: { from: 'codeowners' } }], { files });
    const change = await readyChange(own);
    const { results } = await expectVerdict(own, change, 'hold', 'evidence-unobserved');
    expect(JSON.stringify(results)).toContain("add the token's account to @acme/docs");
    await forge.api('owner', 'PUT', `/teams/${id}/members/reader`);
    await expectVerdict(own, change, 'allow');
  });
});
