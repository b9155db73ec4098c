/** The first few items, without asking the source for any more. */
export function* take<T>(items: Iterable<T>, most: number): Generator<T> {
  if (most <= 0) return;
  let taken = 0;
  for (const item of items) {
    yield item;
    if (++taken >= most) return;
  }
}
