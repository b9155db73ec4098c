import ansi from 'ansi-styles';

/** A palette index from 0 to 255, or `#rrggbb`. */
type Colour = number | string;

export interface Style {
  readonly attributes: readonly number[];
  readonly foreground?: Colour;
  readonly background?: Colour;
}

export const ATTRIBUTES = { bold: 1, dim: 2, italic: 3, underline: 4, reverse: 7 } as const;
const PALETTE = ['black', 'red', 'green', 'yellow', 'blue', 'magenta', 'cyan', 'white'];

function parseColour(word: string): Colour | undefined {
  if (/^#[0-9a-f]{6}$/.test(word)) return word;
  if (/^\d{1,3}$/.test(word)) return Number(word) < 256 ? Number(word) : undefined;
  const index = PALETTE.indexOf(word.replace(/^bright-/, ''));
  return index === -1 ? undefined : index + (word.startsWith('bright-') ? 8 : 0);
}

/** Reads `bold red on #202020`. Null when a word is none of those. */
export function parseStyle(description: string): Style | null {
  const words = description.toLowerCase().split(/\s+/).filter(Boolean);
  let style: Style = { attributes: [] };
  for (const [index, word] of words.entries()) {
    const colour = parseColour(word);
    if (Object.hasOwn(ATTRIBUTES, word))
      style = { ...style, attributes: [...style.attributes, ATTRIBUTES[word as keyof typeof ATTRIBUTES]] };
    else if (colour !== undefined)
      style = { ...style, [words[index - 1] === 'on' ? 'background' : 'foreground']: colour };
    else if (word !== 'on' || parseColour(words[index + 1] ?? '') === undefined) return null;
  }
  return style;
}

/** The nearest of the six levels that a channel has in the palette of 256 colours. */
function cubeLevel(channel: number): number {
  if (channel < 48) return 0;
  return channel < 115 ? 1 : Math.round((channel - 55) / 40);
}

/** The nearest palette colour to a faint tint is a grey, which would hide it. So its strongest channel is raised a level. */
function nearestIndex(hex: string): number {
  const channels = ansi.hexToRgb(hex);
  const [low, high] = [Math.min(...channels), Math.max(...channels)];
  if (high - low < 20) return ansi.rgbToAnsi256(high, high, high);
  const levels = channels.map(cubeLevel);
  const isGrey = levels.every((value) => value === levels[0]);
  const [red = 0, green = 0, blue = 0] = levels.map((value, index) =>
    isGrey && channels[index] === high ? Math.min(5, value + 1) : value,
  );
  return 16 + red * 36 + green * 6 + blue;
}

export function colourCodes(colour: Colour | undefined, base: 30 | 40, trueColour: boolean): (string | number)[] {
  if (colour === undefined) return [];
  if (typeof colour === 'string')
    return trueColour ? [base + 8, 2, ...ansi.hexToRgb(colour)] : [base + 8, 5, nearestIndex(colour)];
  if (colour < 8) return [base + colour];
  return colour < 16 ? [base + 52 + colour] : [base + 8, 5, colour];
}
