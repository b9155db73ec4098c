// The randomised tests are seeded and quick. `npm run test:soak` runs them at length, from a seed that it prints.
export const IS_SOAK = process.env.REWIND_TEST_SOAK !== undefined;
export const SEED = Number(process.env.REWIND_TEST_SOAK) || 20_260_101;

export const effort = (quick: number, soak: number): number => (IS_SOAK ? soak : quick);
export const PATIENCE = effort(240_000, 7_200_000);

/** Numbers from 0 up to 1, the same for the same seed. */
export function seededRandom(seed = SEED): () => number {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return state / 2 ** 32;
  };
}
