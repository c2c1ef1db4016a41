import type { BasePolicyReader } from '../../core/policy/base-policies.ts';
import { MAX_POLICY_CHARACTERS } from '../../core/policy/layer.ts';
import { compilePolicy, type Policy } from '../../core/policy/policy.ts';
import { fileSource, type PolicySource } from '../../core/policy/source.ts';
import { readUserFile } from '../../system/files.ts';
import { loadTranslator } from './formats.ts';
import type { PinReader } from './pinned.ts';

const translate: BasePolicyReader['translate'] = async (file, catalogs) =>
  (await loadTranslator(file.text))?.translateBasePolicy(file, catalogs) ?? null;

/** With a reader, base policies come from the cache or the forge. Without one, only from what the source has stored. */
export function loadPolicy(source: PolicySource, reader?: PinReader): Promise<Policy> {
  const fetch: BasePolicyReader['fetch'] | undefined =
    reader && (async (pin) => (await import('./pinned.ts')).readPinned(reader, pin));
  return compilePolicy(source, { fetch, translate });
}

export async function readPolicyFile(path: string): Promise<PolicySource> {
  const text = await readUserFile(path, Math.ceil(MAX_POLICY_CHARACTERS / 2 ** 20));
  const translated = await (await loadTranslator(text))?.translateFile({ name: path, text });
  return translated ?? fileSource(path, text);
}

/** For a policy that the caller supplied: its mistakes are the caller's, and are thrown. */
export function expectValid(policy: Policy): Policy {
  if (policy.invalid) throw policy.invalid;
  return policy;
}
