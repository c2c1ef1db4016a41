import { setTimeout as sleep } from 'node:timers/promises';
import { type Command, InvalidArgumentError, Option } from 'commander';
import type { Role } from '../../server/settings.ts';
import { EXIT, examples, parseDuration } from '../output.ts';

const [GATE_PORT, WRITER_PORT] = [8787, 8788];
/** Work that is cut off stays stored, so this only bounds the wait. */
const SHUTDOWN_MS = 25_000;

interface Flags {
  readonly role: Role;
  readonly host: string;
  readonly port?: number;
  readonly url?: string;
  readonly sweep: number;
}

export function registerServe(program: Command): void {
  program
    .command('serve')
    .description('run an always-on gate: take webhooks, publish statuses, merge, and show a dashboard')
    .argument('[repos...]', 'URLs of repositories to sweep at once; any other is served from its first event')
    .option('--host <address>', 'the address to listen on; 0.0.0.0 in a container', '127.0.0.1')
    .option('--port <number>', `the port (default: ${GATE_PORT}; writer: ${WRITER_PORT})`, parsePort)
    .addOption(
      new Option('--role <role>', 'run only the gate or only the writer')
        .choices(['all', 'gate', 'writer'])
        .default('all'),
    )
    .addOption(new Option('--url <url>', 'where people reach the dashboard, for links in statuses').env('HEADLOCK_URL'))
    .addOption(
      new Option('--sweep <duration>', 'how often every open pull request is read again')
        .argParser(parseDuration)
        .default(600_000, '10m'),
    )
    .addHelpText(
      'after',
      "\nIt needs a forge's token and HEADLOCK_WEBHOOK_SECRET. HEADLOCK_DASHBOARD_TOKEN turns on pages and metrics.",
    )
    .addHelpText('after', examples('headlock serve https://github.com/OWNER/REPO', 'headlock serve --role writer'))
    .action(serve);
}

async function serve(repos: string[], { role, url, sweep, host, port }: Flags): Promise<void> {
  const signalled = new Promise<string>((resolve) => process.once('SIGTERM', resolve).once('SIGINT', resolve));
  const { settingsOf } = await import('../../server/settings.ts');
  port ??= role === 'writer' ? WRITER_PORT : GATE_PORT;
  const settings = settingsOf({ env: process.env, role, host, port, url, sweepMs: sweep, repos });
  const server = await (await import('../../server/index.ts')).startServer(settings);
  server.log.info({ signal: await signalled }, 'stopping');
  const isClean = await Promise.race([server.stop().then(() => true), sleep(SHUTDOWN_MS, false)]);
  server.log.info({ clean: isClean }, 'stopped');
  process.exit(isClean ? EXIT.ok : EXIT.hold);
}

function parsePort(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) < 65_536) return Number(text);
  throw new InvalidArgumentError('Write a number up to 65535, or 0 for any free port.');
}
