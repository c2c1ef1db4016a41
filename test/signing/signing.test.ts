import { generateKeyPairSync } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import * as z from 'zod';
import { sha256 } from '../../src/core/digest.ts';
import { canonicalDigest } from '../../src/store/signing/canonical.ts';
import { GENESIS, link, verifyChain } from '../../src/store/signing/chain.ts';
import { envelopeText, signStatement, verifyStatement } from '../../src/store/signing/envelope.ts';
import { generateKeyPair, parsePublicKeys, parseSigningKey } from '../../src/store/signing/keys.ts';

const pair = generateKeyPair();
const stranger = generateKeyPair();
const key = parseSigningKey(pair.privatePem, 'key');
const trusted = parsePublicKeys(pair.publicPem, 'key.pub');

describe('keys', () => {
  test.each([
    ['a BOM and CRLF', (pem) => `\ufeff${pem.replaceAll('\n', '\r\n')}`],
    ['spelt-out line breaks', (pem) => pem.replaceAll('\n', '\\n')],
    ['spaces for line breaks', (pem) => pem.replaceAll('\n', ' ')],
  ])('reads a key saved with %s', (_, save) => {
    expect(parseSigningKey(save(pair.privatePem), 'key').id).toBe(pair.id);
  });

  test('reads several public keys from one file', () => {
    const ids = parsePublicKeys(pair.publicPem + stranger.publicPem, 'keys').map(({ id }) => id);
    expect(ids).toEqual([pair.id, stranger.id]);
  });

  const pkcs8 = { type: 'pkcs8', format: 'pem' };
  test.each([
    ['', /no complete PEM key/],
    [pair.privatePem.slice(0, 60), /no complete PEM key/],
    [pair.publicPem, /marked "PUBLIC KEY"/],
    [pair.privatePem + stranger.privatePem, /several keys/],
    [pair.privatePem.replace('MC4C', ''), /damaged/],
    [key.privateKey.export({ ...pkcs8, cipher: 'aes-256-cbc', passphrase: 'x' }), /ENCRYPTED/],
    [generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey.export(pkcs8), /type ec, not Ed25519/],
  ])('names what is wrong with bad key %#', (pem, message) => {
    expect(() => parseSigningKey(pem, 'key')).toThrow(message);
  });
});

describe('envelopes', () => {
  const kind = { name: 'note', version: 1, schema: z.object({ text: z.string() }) };
  const subject = [{ name: 'notes', digest: { sha256: sha256('') } }];
  const envelope = signStatement(kind, subject, { text: 'é \ud83d' }, key);
  const text = envelopeText(envelope);

  test('gives back what was signed', () => {
    for (const given of [envelope, text, text.trim(), text.replace('\n', '\r\n')])
      expect(verifyStatement(kind, given, trusted)).toMatchObject({
        ok: true,
        keyId: pair.id,
        statement: { subject, predicate: { text: 'é \ud83d' } },
      });
  });

  test('catches a byte changed, added or removed at any place', () => {
    const accepted = [];
    for (let at = 0; at < text.length - 1; at++) {
      const neighbour = String.fromCharCode(text.charCodeAt(at) + 1);
      for (const put of ['', neighbour, ' ', '-', '_', '=', ` ${text[at]}`, `=${text[at]}`]) {
        const altered = text.slice(0, at) + put + text.slice(at + 1);
        if (altered !== text && verifyStatement(kind, altered, trusted).ok) accepted.push(altered);
      }
    }
    expect(accepted).toEqual([]);
  });

  test('trusts only the keys given, whatever id the envelope claims', () => {
    const forger = parseSigningKey(stranger.privatePem, 'key');
    const signedBy = (signer) => verifyStatement(kind, signStatement(kind, subject, { text: '' }, signer), trusted);
    expect(signedBy(forger).code).toBe('untrusted-key');
    expect(signedBy({ ...forger, id: pair.id }).code).toBe('bad-signature');
    expect(verifyStatement(kind, envelope, []).code).toBe('untrusted-key');
  });

  test.each([
    [{ ...kind, name: 'other' }, { text: '' }, 'wrong-type'],
    [{ ...kind, version: 2 }, { text: '' }, 'newer-version'],
    [kind, { text: 1 }, 'malformed'],
  ])('refuses a signed statement of another shape (%#)', (signedKind, predicate, code) => {
    expect(verifyStatement(kind, signStatement(signedKind, subject, predicate, key), trusted).code).toBe(code);
  });
});

describe('chains', () => {
  const chainOf = (...values) => values.reduce((links, n) => [...links, link(links.at(-1) ?? GENESIS, { n })], []);
  const [a, b, c] = chainOf(1, 2, 3);

  test('digests JSON whatever its key order', () => {
    expect(canonicalDigest({ b: [1.0], a: 'x' })).toBe(sha256('{"a":"x","b":[1]}'));
  });

  test('passes a whole chain through its anchors', async () => {
    expect(await verifyChain([a, b, c], [c, GENESIS, a, a])).toEqual({ head: { seq: 3, hash: c.hash }, broken: null });
  });

  test.each([
    ['missing', 1, [b, c], []],
    ['missing', 2, [a, c, b], []],
    ['misplaced', 2, [a, a, b], []],
    ['edited', 2, [a, { ...b, content: { n: 9 } }, c], []],
    ['relinked', 3, [a, link(a, { n: 9 }), c], []],
    ['rewritten', 3, chainOf(1, 9, 3), [c]],
    ['cut-off', 3, [a, b], [a, c]],
  ])('finds a chain %s at %i', async (code, seq, links, anchors) => {
    expect((await verifyChain(links, anchors)).broken).toMatchObject({ code, seq });
  });
});
