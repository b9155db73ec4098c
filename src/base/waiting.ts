export function sleep(milliseconds: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/** Asks until the answer is truthy. Null when the time is up. */
export async function waitFor<T>(ask: () => T, limit: number, pause = 10): Promise<NonNullable<T> | null> {
  const started = process.uptime();
  for (;;) {
    const answer = ask();
    if (answer) return answer;
    if ((process.uptime() - started) * 1000 >= limit) return null;
    await sleep(pause);
  }
}

/** Blocks this thread. */
export function sleepNow(milliseconds: number): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, milliseconds);
}

/** Like `waitFor`, but it blocks this thread. */
export function waitNow<T>(ask: () => T, limit: number, pause = 1): NonNullable<T> | null {
  const started = process.uptime();
  for (;;) {
    const answer = ask();
    if (answer) return answer;
    if ((process.uptime() - started) * 1000 >= limit) return null;
    sleepNow(pause);
  }
}
