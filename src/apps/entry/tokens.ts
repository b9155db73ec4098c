// A bundle of its own, so that only what sends something away pays for loading secretlint.

import { type TokenFinder, tokensIn } from '../../operations/index.ts';

export const main = (): TokenFinder => tokensIn;
