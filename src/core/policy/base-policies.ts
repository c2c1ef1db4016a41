import { sha256 } from '../digest.ts';
import { InvalidDocument } from '../document/problems.ts';
import type { YamlDocument } from '../document/yaml.ts';
import type { Part } from '../evidence/part.ts';
import { type Outcome, unknown, unseen } from '../result.ts';
import { shortSha } from '../text/phrases.ts';
import { declaredParameters, readLayer, readPolicyDocument } from './layer.ts';
import { bind } from './parameters.ts';
import type { Extension, Pin, PolicyFile } from './schema.ts';

const MAX_DEPTH = 8;
const MAX_BASE_POLICIES = 64;

export const BASE_POLICY_CODES = {
  'floor-pin-mismatch': 'The bytes of a base policy or catalog do not have the pinned SHA-256.',
  'floor-cycle': `A base policy extends itself, or base policies nest over ${MAX_DEPTH} deep or number over ${MAX_BASE_POLICIES}.`,
  'floor-parameter': "A base policy's parameter is unbound, unknown or out of bounds.",
  'floor-invalid': 'A base policy is not a valid policy, or holds something that Headlock cannot interpret.',
};

export interface PinnedText {
  readonly name: string;
  readonly text: string;
}

/** What the core cannot do itself. */
export interface BasePolicyReader {
  readonly fetch: (pin: Pin) => Promise<Part<string>>;
  /** A base policy in another format, with its catalogs, as a native one. Null if it is native already. */
  readonly translate?: (base: PinnedText, catalogs: readonly PinnedText[]) => Promise<YamlDocument | null>;
}

export interface BasePolicies {
  readonly layers: readonly { readonly name: string; readonly file: PolicyFile }[];
  /** Every base policy and catalog that was asked for, with its text if that matched the pin. */
  readonly pins: readonly { readonly pin: Pin; readonly text: Part<string> }[];
  /** Why a base policy could not be used. Each of these holds. */
  readonly faults: readonly Outcome[];
}

export const nameOf = ({ repo, path }: Pick<Pin, 'repo' | 'path'>): string => `${repo}:${path}`;
const pinOf = ({ repo, path, commit, sha256 }: Extension): Pin => ({ repo, path, commit, sha256 });

/** Resolves `extends`, depth first. */
export async function resolveBasePolicies(
  extensions: readonly Extension[],
  reader: BasePolicyReader,
): Promise<BasePolicies> {
  const resolved = {
    layers: [] as BasePolicies['layers'][number][],
    pins: [] as BasePolicies['pins'][number][],
    faults: [] as Outcome[],
  };
  let visits = 0;

  /** Fetched at once but recorded in the order written, so that a replay gives the same decision. */
  async function readPinned(pins: readonly Pin[]): Promise<(PinnedText | null)[]> {
    const fetched = await Promise.all(pins.map(async (pin) => ({ pin, text: await reader.fetch(pin) })));
    resolved.pins.push(...fetched);
    return fetched.map(({ pin, text }) => {
      if (!text.observed) resolved.faults.push(unseen(`${nameOf(pin)} at ${shortSha(pin.commit)}`, text));
      else if (sha256(text.value) !== pin.sha256) resolved.faults.push(pinMismatch(pin, text.value));
      else return { name: nameOf(pin), text: text.value };
      return null;
    });
  }

  async function visit(extension: Extension, chain: readonly string[]): Promise<void> {
    // Past the limit, one fault has been recorded.
    if (visits > MAX_BASE_POLICIES) return;
    const name = nameOf(extension);
    if (chain.includes(name) || chain.length >= MAX_DEPTH || ++visits > MAX_BASE_POLICIES) {
      const why = chain.includes(name) ? 'form a cycle' : 'are too deep or too many';
      resolved.faults.push(
        unknown(
          'floor-cycle',
          `The base policies ${why}: ${[...chain, name].join(' -> ')}.`,
          'Remove one of those "extends".',
        ),
      );
      return;
    }
    const [base, ...catalogs] = await readPinned([pinOf(extension), ...extension.catalogs]);
    if (!base || !catalogs.every((catalog) => catalog !== null)) return;
    const file = await readBasePolicy(base, catalogs, extension, reader);
    if ('status' in file) {
      resolved.faults.push(file);
      return;
    }
    resolved.layers.push({ name, file });
    for (const nested of file.extends) await visit(nested, [...chain, name]);
  }

  for (const extension of extensions) await visit(extension, []);
  return resolved;
}

/** Texts by the digest that pins them. Where two pins share a digest, a failure of either counts for both. */
export function textsByDigest({ pins }: BasePolicies): Record<string, Part<string>> {
  const texts: Record<string, Part<string>> = {};
  for (const { pin, text } of pins) {
    const earlier = texts[pin.sha256];
    if (!earlier || (earlier.observed && sha256(earlier.value) === pin.sha256)) texts[pin.sha256] = text;
  }
  return texts;
}

async function readBasePolicy(
  base: PinnedText,
  catalogs: readonly PinnedText[],
  extension: Extension,
  reader: BasePolicyReader,
): Promise<PolicyFile | Outcome> {
  try {
    const document = (await reader.translate?.(base, catalogs)) ?? readPolicyDocument(base.text, base.name);
    const { values, mistakes } = bind(declaredParameters(document), extension.with);
    if (mistakes.length === 0) return await readLayer(document, values);
    return unknown(
      'floor-parameter',
      `The base policy ${base.name} has wrong parameters. ${mistakes.join(' ')}`,
      'Correct "with" in its "extends" entry.',
    );
  } catch (error) {
    if (!(error instanceof InvalidDocument)) throw error;
    return unknown(
      'floor-invalid',
      error.message.replaceAll('\n', ' '),
      'Fix the base policy or the values bound to it, then run: headlock policy pin',
    );
  }
}

function pinMismatch(pin: Pin, text: string): Outcome {
  const message = `${nameOf(pin)} at ${shortSha(pin.commit)} has the SHA-256 ${sha256(text)}, not the pinned ${pin.sha256}.`;
  return unknown('floor-pin-mismatch', message, 'Review that file, then run: headlock policy pin');
}
