export { HeadlockError } from './core/errors.ts';
