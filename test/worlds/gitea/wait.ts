import { setTimeout as sleep } from 'node:timers/promises';

const PATIENCE = 90_000;

/** Asks again until the answer is truthy, and gives it. */
export async function until<T>(what: string, ask: () => Promise<T>): Promise<T> {
  const deadline = Date.now() + PATIENCE;
  for (let pause = 20; Date.now() < deadline; pause = Math.min(pause * 1.3, 200)) {
    const answer = await ask();
    if (answer) return answer;
    await sleep(pause);
  }
  throw new Error(`Gave up waiting for ${what}.`);
}

/** Gitea dates in whole seconds: waits until one has begun since `time`. */
export async function secondAfter(time: number) {
  const next = (Math.floor(time / 1000) + 1) * 1000;
  while (Date.now() < next) await sleep(next - Date.now());
}
