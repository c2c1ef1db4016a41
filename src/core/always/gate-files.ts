import { POLICY_PATH } from '../policy/source.ts';
import { guardGlobs } from '../text/glob.ts';
import type { Matcher } from '../text/wildcard.ts';

/** What decides who must approve, what CI runs, and how AI reviewers judge. */
export const GOVERNING_PATHS = {
  ownership: ['**/CODEOWNERS'],
  ci: [
    '.github/{workflows,actions}/**',
    '.gitea/{workflows,actions}/**',
    '.forgejo/workflows/**',
    '**/*.gitlab-ci.{yml,yaml}',
    '.gitlab/ci/**',
    '.{ci,circleci,buildkite,tekton,semaphore,woodpecker}/**',
    '.{travis,drone,woodpecker,cirrus,appveyor}.{yml,yaml}',
    '{azure,bitbucket}-pipelines.{yml,yaml}',
    '**/Jenkinsfile',
  ],
  reviewers: [
    '**/{greptile.json,.greptile/**}',
    '.fullsend/**',
    '.coderabbit.{yml,yaml}',
    '.github/{copilot-instructions.md,instructions/**}',
    '**/.cursor/{BUGBOT.md,rules/**}',
    '**/{AGENTS,AGENTS.override,CLAUDE,REVIEW}.md',
  ],
};

export interface GateFiles {
  /** The policy, and the files of this repository that it reads. */
  readonly isPolicy: (repo: string) => Matcher;
  /** Those, and all else that governs the gate. */
  readonly governs: (repo: string) => Matcher;
}

const isGoverning = guardGlobs(Object.values(GOVERNING_PATHS).flat());

export function gateFiles(
  readByRules: readonly string[],
  pins: readonly { readonly repo: string; readonly path: string }[],
): GateFiles {
  const isPolicy = (repo: string): Matcher => {
    const floors = pins.filter((pin) => pin.repo.toLowerCase() === repo.toLowerCase()).map(({ path }) => path);
    const paths = [POLICY_PATH, ...readByRules, ...floors];
    return (path) => paths.includes(path);
  };
  return {
    isPolicy,
    governs(repo) {
      const isPolicyPath = isPolicy(repo);
      return (path) => isGoverning(path) || isPolicyPath(path);
    },
  };
}
