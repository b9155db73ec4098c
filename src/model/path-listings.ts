// Finds the checkpoints that list a path among their changes.

import { authorsOf } from '../store/checkpoint-facts.ts';
import type { Checkpoint } from '../store/entries.ts';

/** Searching the journal's text for this many paths takes about as long as parsing it once. */
const MOST_SEARCHES = 150;

const pathsIn = (entry: Checkpoint): string[] => authorsOf(entry)?.flatMap(({ paths }) => paths) ?? [];

export class PathListings<Found extends { readonly entry: Checkpoint }> {
  readonly #mentioning: (text: string) => Iterable<Found>;
  #searches = 0;
  #all: Map<string, Found[]> | undefined;

  constructor(mentioning: (text: string) => Iterable<Found>) {
    this.#mentioning = mentioning;
  }

  /** Oldest first. */
  of(path: string): Found[] {
    if (++this.#searches <= MOST_SEARCHES)
      return [...this.#mentioning(path)].filter(({ entry }) => pathsIn(entry).includes(path));
    this.#all ??= this.#readAll();
    return this.#all.get(path) ?? [];
  }

  #readAll(): Map<string, Found[]> {
    const all = new Map<string, Found[]>();
    for (const found of this.#mentioning('authors')) {
      for (const path of new Set(pathsIn(found.entry))) {
        const known = all.get(path);
        if (known) known.push(found);
        else all.set(path, [found]);
      }
    }
    return all;
  }
}
