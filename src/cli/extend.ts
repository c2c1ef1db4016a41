// How features extend the built-in commands.
import type { Command } from 'commander';
import type { OutputFormat } from '../features/hooks.ts';
import { FEATURES } from '../features/index.ts';

const OUTPUT_FORMATS = new Map(FEATURES.flatMap(({ outputFormats = {} }) => Object.entries(outputFormats)));

export const FEATURE_FORMATS: readonly string[] = [...OUTPUT_FORMATS.keys()];

/** Undefined for a built-in format. */
export async function loadFeatureFormat(name: string): Promise<OutputFormat | undefined> {
  return OUTPUT_FORMATS.get(name)?.();
}

export function commandNamed(program: Command, name: string): Command {
  const command = program.commands.find((each) => each.name() === name);
  if (!command) throw new Error(`There is no command "${name}" to extend.`);
  return command;
}
