// The other languages in which a base policy can be written.
import type { PolicyFormat, PolicyTranslator } from '../../features/hooks.ts';
import { FEATURES } from '../../features/index.ts';

export const POLICY_FORMATS: readonly PolicyFormat[] = FEATURES.flatMap(({ policyFormat }) => policyFormat ?? []);

/** Undefined for a text that can only be native. */
export async function loadTranslator(text: string): Promise<PolicyTranslator | undefined> {
  return POLICY_FORMATS.find((format) => format.mayBe(text))?.load();
}
