import { given } from '../evidence/parts.ts';
import { pathsMatching } from '../policy/conditions.ts';
import { type Outcome, passed } from '../result.ts';
import { APPROVAL_PARTS, approversOf } from '../rules/approvals/approvers.ts';
import { enough } from '../rules/approvals/index.ts';
import type { Context } from '../rules/rule.ts';
import { listOf } from '../text/phrases.ts';
import type { GateFiles } from './gate-files.ts';

export const GATE_CHANGE_CODES = {
  'gate-change-unapproved': 'The change edits what governs the gate, and no human has approved its head.',
};

export function gateChangeIsApproved(gateFiles: GateFiles, context: Context): Outcome {
  return given(context.evidence, ['files'], ({ files }) => {
    const touched = pathsMatching(files, gateFiles.governs(context.change.repo));
    if (touched.length === 0) return passed('It changes nothing that governs the gate.');
    const approval = given(context.evidence, APPROVAL_PARTS, (facts) =>
      enough(approversOf(facts, context), 1, [], context),
    );
    const message = `It changes what governs the gate: ${listOf(touched)}. ${approval.message}`;
    return { ...approval, message, code: approval.status === 'pending' ? 'gate-change-unapproved' : approval.code };
  });
}
