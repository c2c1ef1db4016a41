// Bundles the command, the library, the Action's step and the features' own executables into dist/.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { build } from 'esbuild';

const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));

// Every command loads these. Bundling them saves about 150 ms on each start.
const startUpLibraries = ['commander', 'fastest-levenshtein', 'proxy-from-env', 'env-paths', 'yaml', 'zod'];
// Each is bundled apart, so other commands do not read it. That saves about 100 ms where a policy reads the ledger.
const ledgerLibraries = ['jstat', 'kysely'];
// require() would give the whole module in place of its default export.
const defaultExportLibraries = ['canonicalize', 'p-limit', 'universal-github-app-jwt', 'yocto-spinner'];
const bundled = [...startUpLibraries, ...defaultExportLibraries];

const common = {
  bundle: true,
  platform: 'node',
  format: 'esm',
  target: 'node20.19',
  logLevel: 'warning',
  external: Object.keys(dependencies).filter((name) => !bundled.includes(name)),
};

// Bundled CommonJS libraries call require() for Node's own modules.
const withRequire = {
  js: "import{createRequire as headlockRequire}from'node:module';const require=headlockRequire(import.meta.url);",
};

const executables = readdirSync('src/features', { recursive: true })
  .filter((path) => basename(dirname(path)) === 'bin')
  .map((path) => join('src/features', path));

rmSync('dist/chunks', { recursive: true, force: true });
await Promise.all([
  build({
    ...common,
    entryPoints: ['src/index.ts'],
    outdir: 'dist',
    splitting: true,
    chunkNames: 'chunks/[name]-[hash]',
    banner: withRequire,
  }),
  build({
    ...common,
    entryPoints: ['src/cli/launch.ts'],
    outfile: 'dist/headlock.cjs',
    format: 'cjs',
    define: { 'import.meta.dirname': '__dirname' },
  }),
  build({
    ...common,
    entryPoints: ['src/action/main.ts'],
    outfile: 'dist/action.js',
    external: [],
    minifyWhitespace: true,
    banner: withRequire,
  }),
  build({
    ...common,
    entryPoints: Object.fromEntries(ledgerLibraries.map((name) => [name, name])),
    outdir: 'dist/libraries',
    outExtension: { '.js': '.cjs' },
    format: 'cjs',
    external: [],
    minifyWhitespace: true,
  }),
  // One function, which the launcher compiles.
  build({
    ...common,
    entryPoints: ['src/cli/main.ts'],
    outfile: 'dist/command.js',
    format: 'iife',
    minifyWhitespace: true,
    alias: Object.fromEntries(ledgerLibraries.map((name) => [name, `./libraries/${name}.cjs`])),
    external: [...common.external.filter((name) => !ledgerLibraries.includes(name)), './libraries/*'],
    supported: { 'dynamic-import': false },
    define: { 'import.meta.url': 'commandPath' },
    banner: { js: "(function (require, commandPath) { 'use strict';" },
    footer: { js: '})' },
  }),
  // Each is one file, so that its digest covers all that it runs. It can load only Node's own modules, and is valid
  // both as CommonJS and as an ES module, so a copy runs whatever package.json stands above it.
  build({
    ...common,
    entryPoints: executables,
    outdir: 'dist',
    entryNames: '[name]',
    format: 'iife',
    external: [],
    loader: { '.wasm': 'binary' },
    // Comments that name each module's path would make the digest depend on where the build ran.
    minifyWhitespace: true,
    banner: { js: '((require, __dirname, __filename) => {' },
    footer: { js: "})(process.getBuiltinModule, '.', '.');" },
  }),
]);
execFileSync(process.execPath, ['scripts/warm-up.js', 'check', 'examples/evidence/clean.json']);
