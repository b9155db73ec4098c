import fc from 'fast-check';

/** Makes the random actions of a property test. Each prints as its name and arguments when a history fails. */
export const actionOn =
  <World>() =>
  <Args extends unknown[]>(
    name: string,
    args: { [Key in keyof Args]: fc.Arbitrary<Args[Key]> },
    run: (world: World, ...args: Args) => unknown,
  ) =>
    fc.tuple<Args>(...args).map((values) => ({
      run: (world: World) => run(world, ...values),
      toString: () => `${name} ${JSON.stringify(values)}`,
    }));
