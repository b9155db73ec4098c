// The browser's state, and the few ways in which actions change it.
import { createStore, type StoreApi } from 'zustand/vanilla';
import { SECOND } from '../../base/durations.ts';
import { describeError } from '../../base/errors.ts';
import type { Host } from '../../base/host.ts';
import { pathsOf, type Span } from '../../model/spans.ts';
import type { Outcome, Plan } from '../../operations/rewind/plan.ts';
import type { Keymap } from './bindings.ts';
import { Fetcher } from './fetching.ts';
import { Follower, type Timeline } from './follower.ts';
import { layoutOf, scrolledTo } from './layout.ts';
import { buildList } from './list.ts';
import type { Ask } from './queries/client.ts';
import { type Message, type State, selectedEntry, selectedIndex, UNREAD, type View } from './state.ts';
import type { Size, Terminal } from './terminal/terminal.ts';

/** What lies outside the browser. */
export interface Surroundings {
  readonly host: Host;
  readonly keymap: Keymap;
  readonly ask: Ask;
  readonly terminal: Pick<Terminal, 'redraw' | 'suspend' | 'lend' | 'copy'>;
  execute(plan: Plan, onProgress: (progress: { done: number; total: number }) => void): Promise<Outcome>;
  quit(): void;
}

export class Browser {
  readonly outside: Surroundings;
  readonly follower: Follower;
  /** What is drawn. It trails `state` by at most one turn of the event loop, so that a burst of keys makes one frame. */
  readonly drawn: StoreApi<State>;
  readonly #fetcher = new Fetcher(this);
  #state: State;
  #isScheduled = false;
  #lastKey = 0;

  constructor(outside: Surroundings, size: Size) {
    this.outside = outside;
    this.follower = new Follower(outside.host);
    const timeline = this.follower.read();
    const list = buildList(timeline, null, new Map(), this.pathsOf);
    this.#state = {
      size,
      timeline,
      list,
      filter: null,
      folds: new Map(),
      selected: list.newest,
      following: true,
      listTop: 0,
      focus: 'list',
      preview: UNREAD,
      stats: new Map(),
      search: '',
      mark: null,
      epoch: 0,
      views: [],
      diffOptions: { context: 3, wrap: false, sideBySide: null, left: 0 },
      prompt: null,
      message: null,
    };
    this.drawn = createStore(() => this.#state);
  }

  get state(): State {
    return this.#state;
  }

  get ask(): Ask {
    return this.outside.ask;
  }

  /** Nothing is waiting to be drawn or fetched. */
  get isSettled(): boolean {
    return !this.#isScheduled && this.#fetcher.isIdle;
  }

  readonly pathsOf = (span: Span): readonly string[] => {
    try {
      return this.follower.store ? pathsOf(this.follower.store, span) : [];
    } catch {
      return span.author.paths;
    }
  };

  set(change: Partial<State>): void {
    this.#state = this.#consistent(this.#state, { ...this.#state, ...change });
    if (this.#isScheduled) return;
    this.#isScheduled = true;
    setImmediate(() => {
      this.#isScheduled = false;
      this.#fetcher.update();
      this.drawn.setState(this.#state, true);
      this.#readAhead();
    });
  }

  refresh(): void {
    try {
      const timeline = this.follower.read();
      const essence = ({ rows: _, ...rest }: Timeline) => JSON.stringify(rest);
      const isSame = timeline.rows === this.#state.timeline.rows && essence(timeline) === essence(this.#state.timeline);
      if (!isSame) this.set({ timeline });
    } catch (error) {
      this.fail(error);
    }
  }

  /** For each key. No event tells of an agent that has died, so the first key after a pause looks. */
  wake(): void {
    const now = this.outside.host.now();
    if (now - this.#lastKey > SECOND && this.#state.timeline.agents.length > 0) this.refresh();
    this.#lastKey = now;
  }

  /** Reads the rest of the journal, a part at a time so that keys still work. */
  async readAll(): Promise<void> {
    while (!this.#state.timeline.isWhole) {
      this.follower.readOlder();
      this.set({ timeline: this.follower.read() });
      await new Promise(setImmediate);
    }
  }

  /** Until a turn has been recorded, the agents' earlier conversations are what there is to show. */
  async findEarlier(): Promise<void> {
    const { rows, isWhole } = this.#state.timeline;
    if (!isWhole || rows.some(({ kind }) => kind === 'turn')) return;
    this.follower.earlier = await this.ask('earlier');
    this.refresh();
  }

  open(view: View): void {
    this.set({ views: [...this.#state.views, view] });
  }

  close(): void {
    this.set({ views: this.#state.views.slice(0, -1) });
  }

  /** Changes the topmost view of a kind, if one is still open. */
  updateView<Kind extends View['kind']>(kind: Kind, change: Partial<Extract<View, { kind: Kind }>>): void {
    const at = this.#state.views.findLastIndex((view) => view.kind === kind);
    this.set({ views: this.#state.views.map((view, index) => (index === at ? { ...view, ...change } : view)) });
  }

  say(tone: Message['tone'], text: string): void {
    this.set({ message: { tone, text } });
  }

  fail(error: unknown): void {
    this.say('error', describeError(error));
  }

  /** Rebuilds what follows from a change, and keeps the selection where it is on the screen. */
  #consistent(before: State, next: State): State {
    let state = next;
    if (state.timeline !== before.timeline || state.filter !== before.filter || state.folds !== before.folds) {
      const list = buildList(state.timeline, state.filter, state.folds, this.pathsOf);
      const entry = selectedEntry(before);
      const fallbacks = [state.selected, entry && 'turn' in entry ? entry.turn?.key : undefined];
      const selected = fallbacks.find((key) => key !== undefined && list.indexOf.has(key)) ?? list.newest;
      const shift =
        selected === before.selected && !state.following
          ? (list.indexOf.get(selected) ?? 0) - selectedIndex(before)
          : 0;
      state = { ...state, list, selected, listTop: state.listTop + shift };
    }
    if (state.following) state = { ...state, selected: state.list.newest, listTop: 0 };
    if (state.selected !== before.selected) state = { ...state, preview: { top: 0, page: state.preview.page } };
    const height = layoutOf(state).list?.height;
    return height
      ? { ...state, listTop: scrolledTo(state.listTop, selectedIndex(state), height, state.list.entries.length) }
      : state;
  }

  #readAhead(): void {
    const { timeline, list, listTop, size } = this.#state;
    if (timeline.isWhole || listTop + size.rows * 2 < list.entries.length) return;
    this.follower.readOlder();
    this.refresh();
  }
}
