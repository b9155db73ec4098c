// Made-up credentials, put together here so that no scanner takes this repository for a leak.
const LETTERS = 'abcdefghijklmnopqrstuvwyzABCDEFGHIJKLMNOPQRSTUVWYZ0123456789';

export const randomText = (random: () => number, length: number, alphabet = LETTERS): string =>
  Array.from({ length }, () => alphabet[Math.floor(random() * alphabet.length)]).join('');

export const KNOWN_FORMS: ((random: () => number) => string)[] = [
  (random) => ['ghp', randomText(random, 36)].join('_'),
  (random) => ['npm', randomText(random, 36)].join('_'),
  (random) => ['sk', 'live', randomText(random, 24)].join('_'),
  (random) => ['glpat', randomText(random, 20)].join('-'),
  (random) => ['xoxb', randomText(random, 12, '0123456789'), randomText(random, 24)].join('-'),
  (random) => `${['sk', 'ant', 'api03'].join('-')}-${randomText(random, 93)}AA`,
];

export function privateKey(random: () => number): { text: string; lines: string[] } {
  const lines = Array.from({ length: 12 }, () => randomText(random, 64));
  const edge = (word: string) => `-----${word} RSA ${'PRIVATE'} KEY-----`;
  return { text: [edge('BEGIN'), ...lines, edge('END'), ''].join('\n'), lines };
}
