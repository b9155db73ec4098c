// What a turn was about, where its prompt does not say.

/** A text made only of these words says nothing of a change. */
const FILLER = new Set(
  `a again ahead all alright also and any apply approve approved are back be both but can carry change changes commit complete completed
  continue cool correct could d did do does done everything exactly fine finish finished first fix fixed for go going good great have here i
  implement is it just k keep last lets let lgtm like ll looks m made make me more next nice no now ok okay on one option perfect plan please
  pls proceed re rest right s same second seems set should so sounds step still suggested suggestion sure t than thank thanks that the
  them then these thing third this those to too try up ve way we what will with works would y yea yeah yep yes you your yup`.split(
    /\s+/,
  ),
);

export function saysNothing(text: string): boolean {
  const words = text.toLowerCase().match(/[\p{L}\p{N}_./-]*[\p{L}\p{N}]/gu) ?? [];
  return words.length <= 12 && words.every((word) => FILLER.has(word) || /^(\d|b|c)$/.test(word));
}

/** The first sentence that says something, without Markdown's marks. */
export function gistOf(reply: string | undefined): string | undefined {
  const lines = (reply ?? '').replace(/```[\s\S]*?(```|$)/g, '').split('\n');
  const sentences = lines
    .filter((line) => !/^#+ *(summary|changes|what changed)\W*$/i.test(line))
    .flatMap((line) => line.replace(/^\s*(#+|[-*>]|\d+\.)\s+|\*\*/g, '').split(/(?<=[.!])\s+(?=\p{Lu})/u));
  return sentences
    .find((sentence) => !saysNothing(sentence))
    ?.trim()
    .replace(/[.:]$/, '');
}
