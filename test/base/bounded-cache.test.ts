import { expect, test } from 'vitest';
import { BoundedCache } from '../../src/base/bounded-cache.ts';

test('the value that was used longest ago goes first', () => {
  const cache = new BoundedCache<string, number>(2);
  cache.set('a', 1);
  cache.set('b', 2);
  cache.get('a');
  cache.set('c', 3);
  expect(['a', 'b', 'c'].map((key) => cache.get(key))).toEqual([1, undefined, 3]);
});

test('values that are heavier than the whole cache are kept, and leave room for others', () => {
  const cache = new BoundedCache<string, number>(100, (weight) => weight);
  const weights = { root: 5, before: 5000, after: 6000 };
  for (const [key, weight] of Object.entries(weights)) cache.set(key, weight);
  expect(Object.keys(weights).map((key) => cache.get(key))).toEqual(Object.values(weights));
});
