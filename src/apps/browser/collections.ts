/** A copy of the list without the item if it was there, and with it if it was not. */
export function withToggled<Item>(items: readonly Item[], item: Item): Item[] {
  return items.includes(item) ? items.filter((other) => other !== item) : [...items, item];
}

/** The value that a Map or a WeakMap has for a key. It is computed and stored the first time. */
export function remember<Key, Value>(
  known: { get(key: Key): Value | undefined; set(key: Key, value: Value): unknown },
  key: Key,
  compute: () => Value,
): Value {
  const value = known.get(key) ?? compute();
  known.set(key, value);
  return value;
}
