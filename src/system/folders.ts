// First, because env-paths asks for the home folder as it loads.
import './home.ts';
import envPaths from 'env-paths';

export function stateFolder(): string {
  // env-paths calls XDG_STATE_HOME `log`. On other systems that is a real log folder, which cleaners empty.
  const paths = envPaths('headlock', { suffix: '' });
  return process.platform === 'linux' ? paths.log : paths.data;
}

export function cacheFolder(): string {
  return envPaths('headlock', { suffix: '' }).cache;
}
