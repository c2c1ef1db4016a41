import { plainText } from '../../core/text/escape.ts';
import type { ReceiptVerdict, ShownReceipt } from './index.ts';
import { alignColumns, type Style } from '../../system/style.ts';

function factsOf({ keyId, receipt }: ShownReceipt): string[] {
  const { action, commit, into, head, base, policy, decision, grant, agent, saved } = receipt;
  const waived = decision.results.filter(({ code }) => code === 'waived');
  const rows = [
    ['change', saved.evidence.change.url],
    ['head', head],
    [action, `${action === 'merged' ? 'into' : 'for'} ${into ?? base.branch}${commit ? ` as ${commit}` : ''}`],
    [
      'judged',
      `${decision.verdict} for ${base.branch} at ${decision.decidedAt}, by Headlock ${receipt.headlock} (rules version ${receipt.rulesVersion})`,
    ],
    ['policy', `${saved.policy.path} at ${policy.commit}, sha256 ${policy.sha256}`],
    ['grant', `${grant.id}, until ${grant.until}`],
    ...waived.map(({ id, message }) => ['waived', `${id}: ${message}`]),
    ...Object.entries(agent),
    ['key', keyId],
  ];
  return alignColumns(rows).map((row) => plainText(row.join('  ')));
}

export function receiptText(shown: ShownReceipt, style: Style): string {
  return [...factsOf(shown), style('dim', 'Not verified. For that, run: headlock receipt verify')].join('\n');
}

export function receiptVerdictText({ valid, message, keyId, receipt }: ReceiptVerdict, style: Style): string {
  const heading = style('bold', valid ? style('green', 'VERIFIED') : style('red', 'INVALID'));
  return [`${heading}  ${plainText(message)}`, ...(keyId && receipt ? factsOf({ keyId, receipt }) : [])].join('\n');
}
