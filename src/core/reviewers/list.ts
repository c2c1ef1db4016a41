// Every known reviewer, in alphabetical order.
export { bugbot } from './bugbot.ts';
export { claude } from './claude.ts';
export { coderabbit } from './coderabbit/index.ts';
export { codex } from './codex/index.ts';
export { copilot } from './copilot.ts';
export { cubic } from './cubic.ts';
export { devin } from './devin.ts';
export { fullsend } from './fullsend/index.ts';
export { greptile } from './greptile.ts';
export { macroscope } from './macroscope.ts';
export { qodo } from './qodo.ts';
export { seer } from './seer.ts';
export { sourcery } from './sourcery.ts';
