import { HeadlockError } from '../errors.ts';

/** Read as UTF-8, every other byte of such a file is a NUL. */
export function isUtf16OrBinary(text: string): boolean {
  return text.includes('\0');
}

export function refuseUtf16(text: string, name: string): void {
  if (isUtf16OrBinary(text)) throw new HeadlockError(`${name} is UTF-16 or binary.`, 'Save it as UTF-8 text.');
}

/** One spelling for texts that look the same: an accent can be a character of its own, and a space a no-break one. */
export function asItLooks(text: string): string {
  return text.normalize().replace(/\p{Zs}/gu, ' ');
}

/** Whether `text` lost bytes that were not UTF-8, and is `wanted` in all else. */
export function mayBeGarbled(text: string, wanted: string): boolean {
  const plain = (whole: string): string => whole.replace(/[^!-~]/g, '');
  return text.includes('\uFFFD') && plain(text) === plain(wanted);
}
