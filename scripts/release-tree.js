// Copies a build, with every library that it loads, into a folder that needs nothing else.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';

const OWN_FILES = ['action.yml', 'action', 'dist/action.js'];
const COMMAND_FILES = ['dist/headlock.cjs', 'dist/command.js', 'dist/libraries', 'dist/headlock-memory.js'];
/** They load native code or WebAssembly from their own folders, so they are copied as they are. */
const UNBUNDLED = ['libsql', '@vscode/tree-sitter-wasm'];

const { packages } = JSON.parse(readFileSync('package-lock.json', 'utf8'));

export async function writeActionTree(tree, platforms) {
  const copy = (path) => cpSync(path, join(tree, path), { recursive: true, dereference: true });
  for (const path of [...OWN_FILES, ...COMMAND_FILES]) copy(path);
  const { name, version, license } = JSON.parse(readFileSync('package.json', 'utf8'));
  writeFileSync(join(tree, 'package.json'), `${JSON.stringify({ name, version, license, type: 'module' })}\n`);

  await bundleLibraries(join(tree, 'node_modules'));
  for (const library of UNBUNDLED.flatMap(withDependencies)) copy(`node_modules/${library}`);
  for (const platform of platforms) {
    const path = `node_modules/@libsql/${platform}`;
    if (existsSync(path)) copy(path);
    else download(`@libsql/${platform}`, join(tree, path));
  }
  writeFileSync(join(tree, 'THIRD-PARTY-LICENSES'), licenseTexts());
}

function withDependencies(name) {
  return [name, ...Object.keys(packages[`node_modules/${name}`].dependencies ?? {}).flatMap(withDependencies)];
}

/** Each library that the command loads on demand becomes one file, where `require` finds it. */
async function bundleLibraries(folder) {
  const required = readFileSync('dist/command.js', 'utf8').matchAll(/\b(?:__)?require\("([^".][^"]*)"\)/g);
  const { dependencies } = packages[''];
  const isLibrary = (name) => Object.keys(dependencies).some((each) => `${name}/`.startsWith(`${each}/`));
  const names = [...new Set(Array.from(required, ([, name]) => name))].filter(
    (name) => isLibrary(name) && !UNBUNDLED.includes(name),
  );
  await Promise.all(
    names.map((name) =>
      build({
        stdin: { contents: `module.exports = require(${JSON.stringify(name)});`, resolveDir: '.' },
        outfile: join(folder, name.endsWith('.js') ? name : `${name}.js`),
        bundle: true,
        platform: 'node',
        target: 'node20.19',
        minifyWhitespace: true,
        logLevel: 'error',
      }),
    ),
  );
  writeFileSync(join(folder, 'package.json'), '{"type":"commonjs"}\n');
}

/** npm installs only this machine's platform. The lock file vouches for the others. */
function download(name, folder) {
  const { version, integrity } = packages[`node_modules/${name}`];
  mkdirSync(folder, { recursive: true });
  const args = ['pack', '--json', '--pack-destination', folder, `${name}@${version}`];
  const [packed] = JSON.parse(execFileSync('npm', args, { encoding: 'utf8' }));
  if (packed.integrity !== integrity) throw new Error(`${name}@${version} is not what package-lock.json records.`);
  execFileSync('tar', ['-xzf', packed.filename, '--strip-components=1'], { cwd: folder });
  rmSync(join(folder, packed.filename));
}

function licenseTexts() {
  const shipped = Object.entries(packages).filter(([path, { dev }]) => path && !dev && existsSync(path));
  return shipped
    .map(([path, { version, license }]) => {
      const files = readdirSync(path).filter((file) => /^(licen[sc]e|notice)([-.].*)?$/i.test(file));
      const texts = files.map((file) => readFileSync(join(path, file), 'utf8'));
      return [`${path.split('node_modules/').at(-1)} ${version} (${license})`, ...texts].join('\n\n');
    })
    .join(`\n\n${'-'.repeat(80)}\n\n`);
}
