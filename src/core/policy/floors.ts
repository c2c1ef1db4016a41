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
const MAX_FLOORS = 64;

export const FLOOR_CODES = {
  'floor-pin-mismatch': 'The bytes of a floor or catalog do not have the pinned SHA-256.',
  'floor-cycle': `A floor extends itself, or floors nest over ${MAX_DEPTH} deep or number over ${MAX_FLOORS}.`,
  'floor-parameter': "A floor's parameter is unbound, unknown or out of bounds.",
  'floor-invalid': 'A floor is not a valid policy, or holds something that Headlock cannot interpret.',
};

export interface PinnedText {
  readonly name: string;
  readonly text: string;
}

/** What the core cannot do itself. */
export interface FloorReader {
  readonly fetch: (pin: Pin) => Promise<Part<string>>;
  /** A floor in another format, with its catalogs, as a native one. Null if it is native already. */
  readonly translate?: (floor: PinnedText, catalogs: readonly PinnedText[]) => Promise<YamlDocument | null>;
}

export interface Floors {
  readonly layers: readonly { readonly name: string; readonly file: PolicyFile }[];
  /** Every floor and catalog that was asked for, with its text if that matched the pin. */
  readonly pins: readonly { readonly pin: Pin; readonly text: Part<string> }[];
  /** Why a floor could not be used. Each of these holds. */
  readonly faults: readonly Outcome[];
}

const nameOf = ({ repo, path }: Pin): string => `${repo}:${path}`;

/** Resolves `extends`, depth first. */
export async function resolveFloors(extensions: readonly Extension[], reader: FloorReader): Promise<Floors> {
  const floors = {
    layers: [] as Floors['layers'][number][],
    pins: [] as Floors['pins'][number][],
    faults: [] as Outcome[],
  };
  let visits = 0;

  async function readPinned({ repo, path, commit, sha256: digest }: Pin): Promise<PinnedText | null> {
    const pin = { repo, path, commit, sha256: digest };
    const text = await reader.fetch(pin);
    floors.pins.push({ pin, text });
    if (!text.observed) floors.faults.push(unseen(`${nameOf(pin)} at ${shortSha(commit)}`, text));
    else if (sha256(text.value) !== digest) floors.faults.push(pinMismatch(pin, text.value));
    else return { name: nameOf(pin), text: text.value };
    return null;
  }

  async function visit(extension: Extension, chain: readonly string[]): Promise<void> {
    const name = nameOf(extension);
    if (chain.includes(name) || chain.length >= MAX_DEPTH || ++visits > MAX_FLOORS) {
      const why = chain.includes(name) ? 'form a cycle' : 'are too deep or too many';
      floors.faults.push(
        unknown(
          'floor-cycle',
          `The floors ${why}: ${[...chain, name].join(' -> ')}.`,
          'Remove one of those "extends".',
        ),
      );
      return;
    }
    const [floor, ...catalogs] = await Promise.all([extension, ...extension.catalogs].map(readPinned));
    if (!floor || !catalogs.every((catalog) => catalog !== null)) return;
    const file = await readFloor(floor, catalogs, extension, reader);
    if ('status' in file) {
      floors.faults.push(file);
      return;
    }
    floors.layers.push({ name, file });
    for (const nested of file.extends) await visit(nested, [...chain, name]);
  }

  for (const extension of extensions) await visit(extension, []);
  return floors;
}

async function readFloor(
  floor: PinnedText,
  catalogs: readonly PinnedText[],
  extension: Extension,
  reader: FloorReader,
): Promise<PolicyFile | Outcome> {
  try {
    const document = (await reader.translate?.(floor, catalogs)) ?? readPolicyDocument(floor.text, floor.name);
    const { values, mistakes } = bind(declaredParameters(document), extension.with);
    if (mistakes.length === 0) return await readLayer(document, values);
    return unknown(
      'floor-parameter',
      `The floor ${floor.name} is not bound rightly. ${mistakes.join(' ')}`,
      'Correct "with" in its "extends" entry.',
    );
  } catch (error) {
    if (!(error instanceof InvalidDocument)) throw error;
    return unknown(
      'floor-invalid',
      error.message.replaceAll('\n', ' '),
      'Mend the floor or the values bound to it, then update the pin.',
    );
  }
}

function pinMismatch(pin: Pin, text: string): Outcome {
  const message = `${nameOf(pin)} at ${shortSha(pin.commit)} has the SHA-256 ${sha256(text)}, not the pinned ${pin.sha256}.`;
  return unknown('floor-pin-mismatch', message, 'Review that file, then run: headlock policy pin');
}
