import { InvalidArgumentError, Option } from 'commander';
import { Duration } from '../core/time.ts';
import { COLOURED, PLAIN, type Style } from '../system/style.ts';

export const EXIT = { ok: 0, hold: 1, error: 2, wait: 8 } as const;

export type TextOrJson = 'text' | 'json';

/** The first format is the default. */
export function formatOption(...formats: readonly [string, ...string[]]): Option {
  return new Option('--format <format>', 'how to print the result').choices(formats).default(formats[0]);
}

/** Reads a flag's value as milliseconds. A bare number is seconds. */
export function parseDuration(text: string): number {
  const ms = Duration.safeParse(/^\d+$/.test(text) ? `${text}s` : text).data;
  if (ms === undefined) throw new InvalidArgumentError('Write a number and s, m, h, d or w, such as 30m.');
  return ms;
}

/** Reads a flag that may be repeated. */
export function collect(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}

export function timeoutOption(): Option {
  return new Option('--timeout <duration>', 'how long to wait (default: 30m)').argParser(parseDuration);
}

/** The text for `addHelpText('after', …)`. */
export function examples(...commands: readonly string[]): string {
  return `\nExample${commands.length > 1 ? 's' : ''}:\n${commands.map((command) => `  ${command}`).join('\n')}`;
}

export function print(text: string): void {
  process.stdout.write(text.endsWith('\n') ? text : `${text}\n`);
}

/** Writes a result in one format. `width` is the terminal's, if there is one. */
type Renderer<T> = (result: T, style: Style, width?: number) => string | Promise<string>;

type Renderers<T, Format extends string> = Readonly<Record<Exclude<Format, 'json'>, Renderer<T>>> & {
  /** What to print as JSON. Default: the result itself. */
  readonly json?: (result: T) => unknown;
};

/** Prints a result in the format that `--format` chose. Every format but JSON needs a renderer. */
export async function printResult<T, Format extends string>(
  result: T,
  format: Format,
  renderers: NoInfer<Renderers<T, Format>>,
): Promise<void> {
  if (format === 'json') return print(JSON.stringify(renderers.json ? renderers.json(result) : result, null, 2));
  const style = process.stdout.isTTY && process.stdout.hasColors() ? COLOURED : PLAIN;
  const render = renderers[format as Exclude<Format, 'json'>];
  print(await render(result, style, process.stdout.columns || undefined));
}

/** Runs work that reports its progress: on stderr, and only on a terminal. `show` takes escaped text. */
export async function withProgress<T>(work: (show: (text: string) => void) => Promise<T>): Promise<T> {
  if (!process.stderr.isTTY) return work(() => {});
  const spinner = (await import('yocto-spinner')).default();
  try {
    return await work((text) => {
      spinner.text = text;
      spinner.start();
    });
  } finally {
    spinner.stop();
  }
}
