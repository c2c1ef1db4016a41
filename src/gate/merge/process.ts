// Whether the process that recorded an intent can still send its write.
import { readFileSync, readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import { sha256 } from '../../core/digest.ts';
import type { Intent } from './records.ts';

type Process = Intent['body']['process'];

export function thisProcess(): Process {
  return { machine: sha256(`${hostname()} ${pidSpace()}`).slice(0, 32), pid: process.pid };
}

/** Containers and cloned machines can share a host name, and not see each other's processes. */
function pidSpace(): string {
  try {
    return readFileSync('/proc/sys/kernel/random/boot_id', 'utf8') + readlinkSync('/proc/self/ns/pid');
  } catch {
    return '';
  }
}

/** `elsewhere`: it ran on another machine, so only its lease can tell. */
export function stateOf({ machine, pid }: Process): 'running' | 'ended' | 'elsewhere' {
  if (machine !== thisProcess().machine) return 'elsewhere';
  try {
    process.kill(pid, 0);
    return 'running';
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ESRCH' ? 'ended' : 'running';
  }
}
