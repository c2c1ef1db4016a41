// A repository is its forge, host and id. Its name is only a label: it can change, and pass to another repository.
import type { Site } from './site.ts';

/** Such as `github:github.com:1296269`. No name or URL has that shape. */
export function repoKey({ forge, baseUrl }: Pick<Site, 'forge' | 'baseUrl'>, id: string): string {
  return `${forge}:${baseUrl.replace(/^\w+:\/\//, '').toLowerCase()}:${id}`;
}

export function isRepoKey(text: string): boolean {
  return /^[a-z]+:[^/].*:\d+$/.test(text);
}

export function repoIdIn(key: string): string {
  return key.slice(key.lastIndexOf(':') + 1);
}
