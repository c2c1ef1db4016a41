import * as z from 'zod';

/** One cohort: a new model or configuration digest is a new agent, with no record yet. Null: not known. */
export const Agent = z.object({ harness: z.string(), model: z.string().nullable(), config: z.string().nullable() });
export type Agent = z.infer<typeof Agent>;

type Name = string | null | undefined;

/** One spelling, so that "Claude Code" and "claude-code" share a record. */
export function spelled(name: string): string {
  return name.normalize('NFKC').trim().toLowerCase().replace(/\s+/g, '-');
}

export function agentOf(harness: string, model?: Name, config?: Name): Agent {
  return { harness: spelled(harness), model: spelled(model ?? '') || null, config: spelled(config ?? '') || null };
}

/** As `harness/model@config`, without the parts that are unknown. */
export function nameOf({ harness, model, config }: Agent): string {
  return `${harness}${model ? `/${model}` : ''}${config ? `@${config}` : ''}`;
}

/** Whether all that is known of `vague` is also true of `exact`. */
export function describes(vague: Partial<Agent>, exact: Agent): boolean {
  return (['harness', 'model', 'config'] as const).every((key) => !vague[key] || vague[key] === exact[key]);
}

export function distinctAgents(agents: readonly Agent[]): Agent[] {
  return [...new Map(agents.map((agent) => [nameOf(agent), agent])).values()];
}

/** The single agent that all the claims describe, combining what each one knows. Null if they disagree. */
export function agreedAgent(claims: readonly Agent[]): Agent | null {
  const [first] = claims;
  if (!first) return null;
  const known = (key: 'model' | 'config'): string | null => claims.find((claim) => claim[key])?.[key] ?? null;
  const agent = { harness: first.harness, model: known('model'), config: known('config') };
  return claims.every((claim) => describes(claim, agent)) ? agent : null;
}
