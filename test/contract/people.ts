// Who may end an objection or a thread, and who counts as an author, on every forge.
import { expect, test } from 'vitest';
import { auditOf, gistsOf, newFile } from '../audit/support.ts';
import { APPROVED, CI, expectVerdict, policyText, readyChange, worldWith } from '../support/judging.ts';

/** `forge` gives the running forge of the suite that these tests join. */
export function testPeople(forge) {
  async function objectedTo(world, title?) {
    const change = await readyChange(world, newFile(), { title });
    await change.review('bob', 'request-changes', { body: 'Wait.' });
    return change;
  }

  test.each(['bob', 'owner'])('an objection that the author dismissed stands until %s approves', async (approver) => {
    const world = await worldWith(forge(), [CI]);
    const change = await objectedTo(world);
    await change.dismiss('bob', 'coder');
    await expectVerdict(world, change, 'hold', 'changes-requested');
    await change.review(approver, 'approve');
    await expectVerdict(world, change, 'allow');
  });

  test('an audit tells who dismissed an objection', async () => {
    const world = await worldWith(forge(), [CI]);
    for (const by of ['coder', 'owner']) {
      const change = await objectedTo(world, by);
      await change.dismiss('bob', by);
      await change.merge();
    }
    expect(gistsOf(await auditOf(world))).toEqual({ coder: 'premature changes-requested', owner: 'clean' });
  });

  test("a person's thread that an agent resolved is open until that person approves", async () => {
    const world = await forge().world();
    const policy = { agents: [{ account: world.login('coder') }] };
    await world.commit({ '.headlock.yml': policyText([{ id: 'threads', threads: {} }], policy) });
    const change = await world.open({ 'src/app.ts': 'export {};\n' });
    await (await change.thread('bob', 'src/app.ts')).resolve('coder');
    await change.review('alice', 'approve');
    await expectVerdict(world, change, 'hold', 'threads-open');
    await change.review('bob', 'approve');
    await expectVerdict(world, change, 'allow');
  });

  test.each([false, true])('whoever only merged the base in can approve, with carry: %s', async (carry) => {
    const world = await worldWith(forge(), [{ ...APPROVED, approvals: { carry } }]);
    const change = await world.open(newFile());
    await world.commit(newFile());
    await change.updateBranch('alice');
    await change.review('alice', 'approve');
    await expectVerdict(world, change, 'allow');
    await change.push(newFile(), { by: 'alice' });
    await change.review('alice', 'approve');
    await expectVerdict(world, change, 'wait', 'approval-missing');
  });

  test('whoever only merged the base in was an independent approver, in an audit too', async () => {
    const world = await worldWith(forge(), [APPROVED]);
    const change = await world.open(newFile(), { title: 'updated' });
    await world.commit(newFile());
    await change.updateBranch('alice');
    await change.review('alice', 'approve');
    await change.merge();
    expect(gistsOf(await auditOf(world))).toEqual({ updated: 'clean' });
  });
}
