// A turn of a conversation, as it is shown to people.

/** One thing said or done in a turn. */
export type Utterance =
  | { readonly type: 'prompt' | 'reply'; readonly text: string }
  | { readonly type: 'compaction' }
  | {
      readonly type: 'call';
      /** As the agent's hooks give it, if they do. */
      readonly id?: string;
      readonly name: string;
      readonly detail: string;
      /** For a call that edits a file: the text that it takes out, and puts in. */
      readonly edit?: { readonly before: string; readonly after: string };
      result?: { readonly text: string; readonly failed: boolean };
    };

export type Call = Utterance & { type: 'call' };

/** Gives the files that calls name from the project's root. */
export function withProjectPaths(turn: Utterance[] | null, root: string): Utterance[] | null {
  if (!turn) return null;
  return turn.map((said) =>
    said.type === 'call' ? { ...said, detail: said.detail.replaceAll(`${root}/`, '') } : said,
  );
}

export function lastReply(turn: readonly Utterance[] | null | undefined): string | undefined {
  const last = turn?.findLast(({ type }) => type === 'reply');
  return last && 'text' in last ? last.text : undefined;
}
