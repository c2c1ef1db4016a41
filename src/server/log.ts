import { type Logger, pino } from 'pino';

/** JSON lines on standard output. A line that cannot be written is lost: a full log disk must not stop the gate. */
export function openLog(): Logger {
  // pino's own stream retries such a line for ever, and the commands' listener would fail the process.
  process.stdout.removeAllListeners('error').on('error', () => {});
  const options = { timestamp: pino.stdTimeFunctions.isoTime, formatters: { level: (level: string) => ({ level }) } };
  return pino(options, process.stdout);
}
