// Bundles the command, the library and the memory verifier into dist/.
import { readFileSync, rmSync } from 'node:fs';
import { build } from 'esbuild';

const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));

// Every command loads these, and a bundle starts faster than their many files. The rest load on demand.
const startUpLibraries = ['commander', 'fastest-levenshtein', 'proxy-from-env', 'env-paths', 'yaml', 'zod'];

const common = {
  bundle: true,
  platform: 'node',
  format: 'esm',
  target: 'node20.19',
  logLevel: 'warning',
  // Bundled CommonJS libraries call require() for Node's own modules.
  banner: {
    js: "import{createRequire as headlockRequire}from'node:module';const require=headlockRequire(import.meta.url);",
  },
};

rmSync('dist/chunks', { recursive: true, force: true });
await build({
  ...common,
  entryPoints: { headlock: 'src/cli/main.ts', index: 'src/index.ts' },
  outdir: 'dist',
  splitting: true,
  chunkNames: 'chunks/[name]-[hash]',
  external: Object.keys(dependencies).filter((name) => !startUpLibraries.includes(name)),
});
// One file, so that its digest covers all that it runs. It can load only Node's own modules, and is valid both as
// CommonJS and as an ES module, so a copy runs whatever package.json stands above it.
await build({
  ...common,
  entryPoints: ['src/memory/main.ts'],
  outfile: 'dist/headlock-memory.js',
  format: 'iife',
  loader: { '.wasm': 'binary' },
  // Comments that name each module's path would make the digest depend on where the build ran.
  minifyWhitespace: true,
  banner: { js: '((require, __dirname, __filename) => {' },
  footer: { js: "})(process.getBuiltinModule, '.', '.');" },
});
