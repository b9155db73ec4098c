// In the bundle, this stands in for Ink's `measure-text.js`, which keeps every text that it has ever measured.
import widestLine from './ink-widest-line.ts';

export default function measureText(text: string): { width: number; height: number } {
  return { width: widestLine(text), height: text === '' ? 0 : text.split('\n').length };
}
