import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { startGitHub } from '../worlds/github/index.ts';
import { renameRepo } from '../worlds/github-renames.ts';
import { tap } from '../worlds/tap.ts';
import { newLedger, policy, repoIds, serve } from './running.ts';

/** A server that stops with the test. */
export async function serveInTest(env, args = [], options = {}) {
  const server = await serve(env, args, options);
  onTestFinished(() => server.stop('SIGKILL'));
  return server;
}

/** Gives a function that makes a repository on the GitHub stand-in, behind a tap. */
export function onGitHub() {
  let github;
  beforeAll(async () => void (github = await startGitHub()));
  afterAll(() => github.stop());
  return async (text = policy()) => {
    const world = await github.world();
    await world.commit({ '.headlock.yml': text });
    const tapped = await tap(world);
    onTestFinished(() => tapped.stop());
    repoIds.set(tapped.url(world.repoUrl), world.repo.id);
    const ledger = { HEADLOCK_LEDGER: newLedger() };
    return {
      github,
      world,
      tapped,
      repoUrl: tapped.url(world.repoUrl),
      env: { ...tapped.env, ...ledger },
      writerEnv: { ...tapped.writerEnv, ...ledger },
      /** Gives the new URL. */
      rename: (fullName) => {
        renameRepo(world.repo, fullName);
        repoIds.set(tapped.url(world.repo.url), world.repo.id);
        return tapped.url(world.repo.url);
      },
      open: async (state = 'success', options = {}) => {
        const change = await world.open({ [`src/${world.repo.pulls.length}.ts`]: 'export {};\n' }, options);
        await change.check('test', state);
        return change;
      },
    };
  };
}

/** Keeps back the answer to the next request that matches, until `release`. */
export function holdAnswer(tapped, match = /graphql/) {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  const reached = new Promise((resolve) => tapped.after(match, () => (resolve(), released)));
  return { reached, release };
}
