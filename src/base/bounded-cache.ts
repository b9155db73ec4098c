import { LRUCache } from 'lru-cache';

/** However heavy they are, this many values fit at once, unless the capacity itself is smaller. */
const FEWEST_KEPT = 4;

/** A least-recently-used cache. `capacity` is the number of values, or with `weigh` their total weight. */
export class BoundedCache<Key extends NonNullable<unknown>, Value extends NonNullable<unknown>> {
  readonly #values: LRUCache<Key, Value>;

  constructor(capacity: number, weigh: (value: Value) => number = () => 1) {
    // lru-cache turns away a value that is heavier than the whole cache, such as the tree of a huge folder. That one is
    // the dearest to compute again, so no value is counted as more than a share of the cache.
    const heaviest = Math.ceil(capacity / FEWEST_KEPT);
    this.#values = new LRUCache({ maxSize: capacity, sizeCalculation: (value) => Math.min(weigh(value), heaviest) });
  }

  get(key: Key): Value | undefined {
    return this.#values.get(key);
  }

  set(key: Key, value: Value): Value {
    this.#values.set(key, value);
    return value;
  }

  clear(): void {
    this.#values.clear();
  }

  remember(key: Key, compute: () => Value): Value {
    return this.get(key) ?? this.set(key, compute());
  }
}
