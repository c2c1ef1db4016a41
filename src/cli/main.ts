import { Command, CommanderError } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { HeadlockError, messageOf } from '../core/errors.ts';
import { plainText } from '../core/text/escape.ts';
import { nearestWord } from '../core/text/suggest.ts';
import { FEATURES } from '../features/index.ts';
import { registerAudit } from './commands/audit.ts';
import { registerCalibrate } from './commands/calibrate.ts';
import { registerCheck } from './commands/check.ts';
import { registerDoctor } from './commands/doctor.ts';
import { registerLedger } from './commands/ledger.ts';
import { registerMcp } from './commands/mcp.ts';
import { registerMerge } from './commands/merge.ts';
import { registerPolicy } from './commands/policy.ts';
import { registerServe } from './commands/serve.ts';
import { EXIT, examples } from './output.ts';

const COMMANDS = [
  registerCheck,
  registerMerge,
  registerAudit,
  registerLedger,
  registerCalibrate,
  registerPolicy,
  registerDoctor,
  registerServe,
  registerMcp,
];

const program = new Command('headlock')
  .description(manifest.description)
  .version(manifest.version)
  .showHelpAfterError('Add --help to see the options and an example.')
  .addHelpText('after', examples('headlock check https://github.com/OWNER/REPO/pull/7'))
  .exitOverride();

// Commander suggests only among the commands of one level.
program.on('command:*', ([typed]: string[]) => {
  const groups = program.commands.filter(({ commands }) => commands.some((each) => each.name() === typed));
  const meant = groups.map((group) => `headlock ${group.name()} ${typed}`);
  const nearest = nearestWord(
    typed ?? '',
    program.commands.map((command) => command.name()),
  );
  const guess = meant.join(' or ') || nearest;
  program.error(`error: unknown command '${plainText(typed ?? '')}'${guess ? `\n(Did you mean ${guess}?)` : ''}`);
});

// A reader such as `head` may close the pipe early; the exit code still carries the result.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code === 'EPIPE') return;
  const next = error.code === 'ENOSPC' ? 'Free some space on that disk.' : 'Check where the output is sent.';
  fail(new HeadlockError(`Cannot write the output: ${messageOf(error)}.`, next));
  // The command may yet set the exit code of a result that nobody got.
  process.once('exit', () => (process.exitCode = EXIT.error));
});

run().catch(fail);

async function run(): Promise<void> {
  for (const register of COMMANDS) register(program);
  for (const { commands } of FEATURES) (await commands?.())?.registerCommands(program);
  await program.parseAsync();
}

function fail(error: unknown): void {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? EXIT.ok : EXIT.error;
    return;
  }
  const next = error instanceof HeadlockError ? error.next : 'Set HEADLOCK_DEBUG=1 to see where this happened.';
  const lines = [...`headlock: ${messageOf(error)}`.split('\n'), next].map(plainText);
  console.error(lines.join('\n  '));
  if (process.env.HEADLOCK_DEBUG && error instanceof Error) console.error(error.stack);
  process.exitCode = EXIT.error;
}
