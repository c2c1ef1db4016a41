import { readFileSync } from 'node:fs';
import { HeadlockError } from '../../../core/errors.ts';
import { Sha256 } from '../../../core/evidence/sha.ts';
import { parseVerifyPolicy, type VerifyPolicy } from '../core/verification/policy.ts';
import { type PinnedFile, pinFile } from '../sandbox/pinned.ts';
import type { Workspace } from '../../../system/workspace.ts';
import type { VerifyRequest } from './request.ts';

const MAX_DOCUMENT_MEGABYTES = 4;
const MAX_VERIFIER_MEGABYTES = 1024;
const KEY_ID = /^SHA256:[A-Za-z0-9+/]{43}$/;

/** Private copies of all that the caller vouches for. */
export interface Pins {
  readonly policy: VerifyPolicy;
  readonly policyFile: PinnedFile;
  readonly verifier: PinnedFile;
  readonly trust: PinnedFile | null;
  readonly witness: PinnedFile | null;
  readonly keyPins: string[];
}

export async function pinInputs(workspace: Workspace, request: VerifyRequest): Promise<Pins> {
  const pin = (
    role: string,
    path: string,
    digest?: string,
    maxMegabytes = MAX_DOCUMENT_MEGABYTES,
  ): Promise<PinnedFile> =>
    pinFile(workspace, { role, path, maxMegabytes, sha256: digest === undefined ? undefined : readPin(role, digest) });
  const pinIfGiven = async (role: string, path?: string, digest?: string): Promise<PinnedFile | null> => {
    if (path !== undefined) return pin(role, path, digest);
    if (digest === undefined) return null;
    throw new HeadlockError(`A digest pins the ${role}, but none was given.`, 'Name the file, or leave out its pin.');
  };

  const policyFile = await pin('policy', request.policy, request.policySha256);
  const policy = parseVerifyPolicy(readFileSync(policyFile.path, 'utf8'), request.policy);
  return {
    policy,
    policyFile,
    verifier: await pin('verifier', request.verifier, request.verifierSha256, MAX_VERIFIER_MEGABYTES),
    trust: await pinIfGiven('trust file', request.trust, request.trustSha256),
    witness: await pinIfGiven('witness file', request.witness, request.witnessSha256),
    keyPins: readKeyPins(request.keyPins ?? [], policy),
  };
}

function readPin(role: string, text: string): string {
  const { data } = Sha256.safeParse(
    text
      .trim()
      .toLowerCase()
      .replace(/^sha256:/, ''),
  );
  if (data) return data;
  throw new HeadlockError(
    `The pin of the ${role} is not a SHA-256 digest.`,
    'Give the 64 hex digits that sha256sum prints.',
  );
}

function readKeyPins(ids: readonly string[], { steps }: VerifyPolicy): string[] {
  if (!ids.every((id) => KEY_ID.test(id)))
    throw new HeadlockError('A key pin is not a key id.', 'Give the SHA256:… id that `headlock keygen` printed.');
  const unpinned = steps.filter(({ args }) => args.join().includes('{trust}') && !args.join().includes('{key-pins}'));
  const isPassed = steps.some(({ args }) => args.join().includes('{key-pins}'));
  if (ids.length > 0 && (!isPassed || unpinned.length > 0))
    throw new HeadlockError(
      'Keys are pinned, but the policy does not pass the pins to the verifier.',
      'Add {key-pins} to the args of each step that takes {trust}.',
    );
  return [...ids];
}
