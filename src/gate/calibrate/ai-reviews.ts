// The least that each AI reviewer could post for a verdict, so that a case needs no real body.
import type { Review } from '../../core/evidence/evidence.ts';

export interface Opinion {
  readonly commit: string;
  readonly findings: number;
  readonly score: number;
  readonly risk?: number;
}

export interface Utterance {
  readonly comments?: readonly string[];
  readonly review?: Pick<Review, 'state' | 'body'>;
  readonly check?: { readonly name: string; readonly output: string };
}

const encoded = (value: object): string => Buffer.from(JSON.stringify(value)).toString('base64');
const commented = (body: string): Utterance => ({ review: { state: 'commented', body } });

export function formalReview({ findings }: Opinion): Utterance {
  return { review: { state: findings > 0 ? 'changes-requested' : 'approved', body: '' } };
}

export const UTTERANCES: Readonly<Record<string, (opinion: Opinion) => Utterance>> = {
  greptile: ({ commit, score }) =>
    commented(`<h3>Confidence Score: ${score}/5</h3>\n\nLast reviewed commit: [it](/commit/${commit})`),
  fullsend: (opinion) => {
    const { commit, findings, risk } = opinion;
    const listed = encoded({ version: 2, findings: Array.from({ length: findings }, () => ({ severity: 'high' })) });
    const rating = encoded({ version: 1, head_sha: commit, score: risk });
    const report = `<!-- fullsend:review-agent -->\n<!-- fullsend:review-head:${commit} -->\n<!-- fullsend:review-findings-v2:${listed} -->`;
    const assessment = `<!-- fullsend:risk-assessment -->\n<!-- fullsend:review-risk-v1:${rating} -->`;
    return { ...formalReview(opinion), comments: risk === undefined ? [report] : [report, assessment] };
  },
  coderabbit: ({ findings }) => commented(`**Actionable comments posted: ${findings}**`),
  copilot: ({ findings }) =>
    commented(`<!-- ccr-overview-v2 -->\n### Approval recommended\n\n**Findings:** ${findings}`),
  claude: ({ findings }) => ({
    check: { name: 'Claude Code Review', output: `<!-- bughunter-severity: {"normal":${findings}} -->` },
  }),
  bugbot: ({ findings }) =>
    commented(`<!-- BUGBOT_REVIEW -->\nIt found ${findings > 0 ? `${findings} potential issues` : 'no new issues'}.`),
  codex: ({ commit, findings }) => {
    const open = findings > 0;
    const review = { commit_sha: commit, status: 'completed', has_any_findings: open, has_unresolved_findings: open };
    const state = JSON.stringify({ code_review: review });
    return { comments: [`<!-- codex-pull-request-review-summary -->\n<!-- codex-review-state:v1 ${state} -->`] };
  },
};
