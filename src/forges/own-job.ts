import type { Environment, Site } from './site.ts';

/** The CI job that this process runs in. It waits for the verdict, so the verdict must not wait for it. */
export interface OwnJob {
  readonly runId: string | undefined;
  readonly workflowFile: string | undefined;
  readonly workflowTitle: string | undefined;
  /** The job's id, and the names in HEADLOCK_OWN_JOBS. They count only inside this workflow. */
  readonly names: readonly string[];
}

/** From the variables that GitHub Actions and Gitea Actions both set. */
export function ownJobOf({ repo }: Site, env: Environment): OwnJob | null {
  if (!env.GITHUB_JOB || env.GITHUB_REPOSITORY?.toLowerCase() !== repo.toLowerCase()) return null;
  return {
    runId: env.GITHUB_RUN_ID,
    workflowFile: /\/workflows\/([^/@]+)@/.exec(env.GITHUB_WORKFLOW_REF ?? '')?.[1],
    workflowTitle: env.GITHUB_WORKFLOW,
    names: [env.GITHUB_JOB, ...(env.HEADLOCK_OWN_JOBS?.split('\n') ?? [])].map((name) => name.trim()),
  };
}
