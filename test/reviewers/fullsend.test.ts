import { describe, expect, test } from 'vitest';
import {
  fullsendFailure,
  fullsendReport,
  fullsendRisk,
  fullsendRiskMarker,
  fullsendSticky,
} from '../support/reviewer-bodies.ts';
import { fenced, OTHER, expectScene, useScenes } from './scene.ts';

const open = useScenes();
const finding = (severity, id = 'f1') => ({ id, severity, category: 'logic-error', file: 'src/app.ts' });

/** A report, then the approval that follows it. */
async function approved(options = {}, body = (head) => fullsendReport(head)) {
  const scene = await open({ by: 'fullsend', ...options });
  const report = await scene.comment(body(scene.change.head));
  await scene.review('', 'approve');
  return { ...scene, head: scene.change.head, rewrite: (text, by = scene.bot) => report.edit(by, text) };
}

describe('the verdict', () => {
  test('needs both the report and the approval', async () => {
    const scene = await open({ by: 'fullsend' });
    await scene.review('', 'approve');
    await expectScene(scene, 'hold', 'review-unrecognised');
    await scene.comment(fullsendReport(scene.change.head));
    await expectScene(scene, 'wait', 'review-missing');
    await scene.review('', 'approve');
    await expectScene(scene, 'allow');
  });

  test('takes either head marker, and markers in any order at the top', async () => {
    const body = (head) =>
      `${fullsendRiskMarker(1, head)}\n${fullsendReport(head).replace(/\*\*Head SHA:\*\* /, 'fullsend:review-head:')}`;
    await expectScene(await approved({ 'max-risk': 1 }, body), 'allow');
  });

  test.each([
    ['comments', (head) => fullsendReport(head, { action: 'comment' }), 'hold', 'review-objects'],
    ['rejects', (head) => fullsendReport(head, { action: 'reject' }), 'hold', 'review-objects'],
    [
      'objects as on GitLab',
      (head) => `${fullsendReport(head)}\n<!-- fullsend:request-changes -->`,
      'hold',
      'review-objects',
    ],
    [
      'finds something',
      (head) => fullsendReport(head, { findings: [finding('high')] }),
      'hold',
      'review-findings-open',
    ],
    ['fails', (head) => fullsendFailure(head), 'wait', 'review-declined'],
    ['states no action', (head) => fullsendReport(head), 'wait', 'review-missing'],
    ['has an unknown action', (head) => fullsendReport(head, { action: 'defer' }), 'hold', 'review-unrecognised'],
    ['has a newer format', (head) => fullsendReport(head, { version: 3 }), 'hold', 'review-unrecognised'],
    [
      'lists no findings',
      (head) => fullsendReport(head).replace(/<!-- fullsend:review-findings.*/, ''),
      'hold',
      'review-unrecognised',
    ],
  ])('an old approval does not outlive a second run that %s', async (_name, second, verdict, code) => {
    const scene = await approved();
    await scene.rewrite(fullsendSticky(second(scene.head), fullsendReport(scene.head, { action: 'approve' })));
    await expectScene(scene, verdict, code);
  });

  test('history neither spoils a clean run nor vouches for the head', async () => {
    const worse = fullsendReport(OTHER, { action: 'request-changes', findings: [finding('critical')] });
    const scene = await approved({}, (head) => fullsendSticky(fullsendReport(head), worse));
    await expectScene(scene, 'allow');
    await scene.rewrite(fullsendSticky(fullsendReport(OTHER), fullsendReport(scene.head)));
    await scene.review('', 'approve');
    await expectScene(scene, 'wait', 'review-stale');
  });

  test('a failed run takes back no objection in its history', async () => {
    const scene = await approved();
    await scene.rewrite(fullsendSticky(fullsendFailure(scene.head), fullsendReport(scene.head, { action: 'comment' })));
    await expectScene(scene, 'hold', 'review-objects');
    await scene.rewrite(fullsendSticky(fullsendFailure(scene.head), fullsendReport(scene.head, { action: 'ponder' })));
    await expectScene(scene, 'hold', 'review-unrecognised');
  });

  test('a later request for changes stands, and a later clean report does not lift it', async () => {
    const scene = await approved();
    await scene.review('', 'request-changes');
    await expectScene(scene, 'hold', 'review-objects');
    await scene.rewrite(fullsendReport(scene.head, { action: 'approve' }));
    await expectScene(scene, 'wait', 'review-missing');
  });

  test('an approval of the old head does not back a report on the new one', async () => {
    const scene = await approved();
    await scene.push({ force: true });
    scene.change.repointReviews();
    await scene.rewrite(fullsendReport(scene.change.head, { action: 'approve' }));
    await expectScene(scene, 'wait', 'review-missing');
  });

  test('a report that someone else edited is discarded', async () => {
    const scene = await approved({}, (head) => fullsendReport(head, { findings: [finding('high')] }));
    await scene.rewrite(fullsendReport(scene.head, { action: 'approve' }), 'coder');
    await scene.review('', 'approve');
    await expectScene(scene, 'hold', 'review-edited');
  });

  test('quoted markers supply nothing, even with a quoted end of the run', async () => {
    const cut = (head) => `${fullsendReport(head)}\n<!-- sticky:history-start -->`;
    const body = (head) =>
      fullsendReport(head, { findings: [finding('high')] }).replace('The change was read.', fenced(cut(head)));
    await expectScene(await approved({}, body), 'hold', 'review-unrecognised');
  });
});

describe('findings', () => {
  test.each([
    [[], 'hold'],
    [['open'], 'hold'],
    [['reclassified'], 'hold'],
    [['deferred'], 'hold'],
    [[undefined], 'hold'],
    [['resolved_by_change', 'open'], 'hold'],
    [['open', 'resolved_by_change'], 'hold'],
    [['resolved_by_change'], 'allow'],
    [['dismissed_by_human'], 'allow'],
  ])('with the dispositions %j: %s', async (statuses, verdict) => {
    const dispositions = [
      { id: 'other', status: 'resolved_by_change' },
      ...statuses.map((status) => ({ id: 'f1', status })),
    ];
    const scene = await approved({}, (head) => fullsendReport(head, { findings: [finding('info')], dispositions }));
    await expectScene(scene, verdict, ...(verdict === 'hold' ? ['review-findings-open'] : []));
  });

  test.each([
    ['low', 'allow'],
    ['medium', 'hold', 'review-findings-open'],
    ['dreadful', 'hold', 'review-unrecognised'],
  ])('under max-severity low, a finding that is %s: %s', async (severity, ...expected) => {
    const scene = await approved({ 'max-severity': 'low' }, (head) =>
      fullsendReport(head, { findings: [finding(severity)] }),
    );
    await expectScene(scene, ...expected);
  });
});

describe('risk', () => {
  test('must be there, name the head and be within the limit', async () => {
    const scene = await approved({ 'max-risk': 2 });
    await scene.comment(fullsendRisk(1, scene.head), 'coder');
    expect(await expectScene(scene, 'hold', 'review-risk-unknown')).toContain('is missing');
    const risk = await scene.comment(fullsendRisk(1));
    expect(await expectScene(scene, 'hold', 'review-risk-unknown')).toContain('names no commit');
    await risk.edit(scene.bot, fullsendRisk(1, OTHER));
    await expectScene(scene, 'wait', 'review-stale');
    await risk.edit(scene.bot, fullsendSticky(fullsendRisk(1), fullsendRisk(1, scene.head)));
    await expectScene(scene, 'hold', 'review-risk-unknown');
    await risk.edit(scene.bot, fullsendRisk(3, scene.head));
    await expectScene(scene, 'hold', 'review-risk-high');
    await risk.edit(scene.bot, fullsendRisk(2, scene.head));
    await expectScene(scene, 'allow');
    await risk.edit('coder', fullsendRisk(1, scene.head));
    await expectScene(scene, 'hold', 'review-edited');
  });

  test('a later heading can raise the risk', async () => {
    const scene = await approved(
      { 'max-risk': 2 },
      (head) => `${fullsendReport(head)}\n${fullsendRiskMarker(1, head)}`,
    );
    await expectScene(scene, 'allow');
    await scene.comment(fullsendRisk(4));
    await expectScene(scene, 'hold', 'review-risk-high');
  });

  test('is not read without max-risk', async () => {
    const scene = await approved();
    await scene.comment(fullsendRisk(5, scene.head));
    await expectScene(scene, 'allow');
  });
});
