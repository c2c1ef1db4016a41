import { isPolicyOrNearMiss } from '../policy/source.ts';
import { REVIEWER_CONFIG_PATHS } from '../reviewers/index.ts';
import { foldCase, pathGlobs } from '../text/glob.ts';
import type { Matcher } from '../text/wildcard.ts';

/** What decides who must approve, what CI runs, how AI reviewers judge, and what agents are told and may run. */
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
  reviewers: REVIEWER_CONFIG_PATHS,
  agents: [
    '**/{AGENT,AGENTS,CLAUDE,CRUSH,GEMINI,QWEN,WARP}{,.local,.override}.md',
    '**/.{agent,agents,aiassistant,amazonq,amp,antigravity,augment,claude,claude-plugin,cline,codeium,codex}/**',
    '**/.{continue,copilot,cursor,devin,factory,gemini,goose,idx,jules,junie,kilo,kilocode,kiro,opencode}/**',
    '**/.{openhands,pi,qwen,roo,rovodev,ruler,rulesync,trae,vibe,warp,windsurf}/**',
    '**/.{cline,continue,cursor,kilocode,roo,windsurf}rules',
    '**/.{ai,aider,augment,cline,codeium,continue,cursor,devin,gemini,goose,kilocode,kiro,qwen,roo,windsurf}ignore',
    '**/.{aider.*,aiexclude,augment-guidelines,continuerc.json,goosehints,kilocodemodes,roomodes,roorules-*,rules}',
    '**/{.claude,.crush,.mcp,crush,firebender,opencode}.{json,jsonc}',
    '**/.github/{agents,chatmodes,copilot,hooks,prompts,skills}/**',
    '**/{.github/mcp,.vscode/mcp,.zed/settings}.json',
    '**/.gitlab/duo/**',
  ],
};

export interface GateFiles {
  /** The policy, and the files of this repository that it reads. */
  readonly isPolicy: (repo: string) => Matcher;
  /** Those, and every other file that controls the gate. */
  readonly governs: (repo: string) => Matcher;
  /** The lower-case logins of the people whose own edits of them need no second person. */
  readonly editors: readonly string[];
}

const isGoverning = pathGlobs(Object.values(GOVERNING_PATHS).flat(), 'guard');

export function gateFiles(
  readByRules: readonly string[],
  pins: readonly { readonly repo: string; readonly path: string }[],
  editors: readonly string[],
): GateFiles {
  const isPolicy = (repo: string): Matcher => {
    const basePolicies = pins.filter((pin) => pin.repo.toLowerCase() === repo.toLowerCase()).map(({ path }) => path);
    const paths = [...readByRules, ...basePolicies].map(foldCase);
    return (path) => isPolicyOrNearMiss(path) || (paths.length > 0 && paths.includes(foldCase(path)));
  };
  return {
    isPolicy,
    governs(repo) {
      const isPolicyPath = isPolicy(repo);
      return (path) => isGoverning(path) || isPolicyPath(path);
    },
    editors,
  };
}
