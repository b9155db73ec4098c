// What stopping and restarting an agent needs of tmux, or of GNU screen.

import type { Copied } from './clipboard.ts';

export interface PaneFacts {
  /** The pane's own command. */
  readonly pid: number;
  /** Its number, as the user sees it. */
  readonly index: string;
  /** The device number of its terminal. */
  readonly device: number | null;
}

export interface Multiplexer {
  /** The pane that an agent says it is in. */
  locate(id: string, agent: number): PaneFacts | undefined;
  /** The process id of a pane's own command. */
  commandOf(id: string): number | undefined;
  /** Its command has ended. */
  isDead(id: string): boolean;
  /** Keeps a pane from closing when its command ends. Returns the function that releases it. */
  holdOpen(id: string): () => void;
  respawn(id: string, command: readonly string[]): void;
  /** Types at that shell, and at no other. */
  write(id: string, text: string, shell: number): void | Promise<void>;
  copy(text: string): Copied;
}
