// What an agent's input box is to hold after a rewind.

/** What follows `start` in a text, if it begins with that. An input box may change the spaces in what it is given. */
function after(text: string, start: string): string | null {
  let rest = text.trimStart();
  for (const word of start.split(/\s+/)) {
    if (!rest.startsWith(word)) return null;
    rest = rest.slice(word.length);
    // The user has gone on typing where it ended.
    if (rest !== '' && rest === rest.trimStart() && word !== '') return null;
    rest = rest.trimStart();
  }
  return rest;
}

/**
 * The undone prompt, and below it what the user had typed and not sent. `earlierPrompt` is what the last rewind filled
 * in, which is not theirs unless they have changed it.
 */
export function withDraft(prompt: string, draft: string, earlierPrompt?: string): string {
  const own = (earlierPrompt ? after(draft, earlierPrompt.trim()) : null) ?? draft;
  return [prompt, own].filter((text) => text.trim() !== '').join('\n\n');
}
