// How features extend the built-in commands.
import type { Command } from 'commander';
import type { OutputFormat } from '../features/hooks.ts';
import { FEATURES } from '../features/index.ts';

const OUTPUT_FORMATS = new Map(FEATURES.flatMap(({ outputFormats = {} }) => Object.entries(outputFormats)));

export const FEATURE_FORMATS: readonly string[] = [...OUTPUT_FORMATS.keys()];

/** A renderer for each format that a feature adds. */
export function featureRenderers(render: (format: OutputFormat) => string): Record<string, () => Promise<string>> {
  return Object.fromEntries([...OUTPUT_FORMATS].map(([name, load]) => [name, async () => render(await load())]));
}

export function commandNamed(program: Command, name: string): Command {
  const command = program.commands.find((each) => each.name() === name);
  if (!command) throw new Error(`There is no command "${name}" to extend.`);
  return command;
}
