// What a key's handler works with: the store, the world outside, and the changes of state that all views share.

import { createStore, type StoreApi } from 'zustand/vanilla';
import { MINUTE, SECOND } from '../../base/durations.ts';
import { toFailure } from '../../base/errors.ts';
import type { Host } from '../../base/host.ts';
import {
  type Followed,
  type Follower,
  type Look,
  type Outcome,
  Overview,
  type Plan,
  Project,
  type Span,
} from '../../operations/index.ts';
import { Fetcher } from './fetcher.ts';
import type { Keymap } from './keys/keymap.ts';
import { TypingGuard } from './keys/typing-guard.ts';
import type { Ask } from './queries/client.ts';
import type { Message, StackedView, State, ViewOf } from './state.ts';
import type { Input } from './terminal/keys.ts';
import type { MenuKey } from './terminal/menu-input.ts';
import type { Size, Terminal } from './terminal/terminal.ts';
import { INITIAL_DIFF_SLICE } from './views/diff/state.ts';
import { endBisection } from './views/timeline/bisecting.ts';
import { initialTimelineSlice, reconcileTimeline } from './views/timeline/state.ts';

/** What lies outside the browser. Tests supply their own. */
export interface Surroundings {
  readonly host: Host;
  readonly keymap: Keymap;
  readonly ask: Ask;
  readonly terminal: Pick<Terminal, 'redraw' | 'suspend' | 'lend' | 'copy'>;
  /** Passes a key to the menu on the screen, which has acted on it by the time this returns. */
  sendToMenu(key: MenuKey): void;
  execute(plan: Plan, onProgress: (progress: { done: number; total: number }) => void): Promise<Outcome>;
  quit(): void;
}

function isSameTimeline({ rows, ...rest }: Followed, { rows: otherRows, ...otherRest }: Followed): boolean {
  return rows === otherRows && JSON.stringify(rest) === JSON.stringify(otherRest);
}

const AWAY_AFTER = 5 * MINUTE;

const newestTurn = ({ rows }: Followed): string | undefined => rows.find(({ kind }) => kind === 'turn')?.key;

export class Browser {
  readonly outside: Surroundings;
  follower: Follower;
  readonly overview: Overview;
  /** React draws its changes in a microtask, so a burst of keys that arrives in one chunk makes one frame. */
  readonly store: StoreApi<State>;
  readonly typing = new TypingGuard(() => this.outside.host.now());
  /** The keys that wait for the cursor's line to arrive. */
  waitingInput: Input[] | null = null;
  readonly #fetcher = new Fetcher(this);
  #isStarted = false;
  #lastKeyTime = 0;
  #lastLook: Look | null = null;

  constructor(outside: Surroundings, size: Size, overview = new Overview(outside.host)) {
    this.outside = outside;
    this.follower = Project.follow(outside.host);
    this.overview = overview;
    const timeline = this.follower.read();
    this.store = createStore<State>(() => ({
      ...initialTimelineSlice(timeline, outside.host.now(), this.pathsOf, this.follower.lastLook()),
      projects: [],
      ...INITIAL_DIFF_SLICE,
      size,
      now: outside.host.now(),
      timeline,
      filesVersion: 0,
      views: [],
      prompt: null,
      query: '',
      message: null,
    }));
    // This listener comes before React's, so the query thread gets its question before the frame is drawn.
    this.store.subscribe(() => this.#isStarted && this.#fetcher.schedule());
  }

  get state(): State {
    return this.store.getState();
  }

  /** The host, in the place that is being shown. */
  get host(): Host {
    return { ...this.outside.host, cwd: this.follower.root };
  }

  get ask(): Ask {
    return this.outside.ask;
  }

  /** Nothing is waiting to be fetched. */
  get isSettled(): boolean {
    return this.#fetcher.isIdle;
  }

  readonly pathsOf = (span: Span): readonly string[] => this.follower.pathsOf(span);

  /** Starts fetching. Call it after the first frame has been drawn. */
  async start(): Promise<void> {
    this.#isStarted = true;
    this.set({});
    this.#noteLook();
    const { rows, isWhole } = this.state.timeline;
    if (!isWhole || rows.some(({ kind }) => kind === 'turn')) return;
    // No turn has been recorded yet, so the agents' earlier conversations are all that there is to show.
    const { follower } = this;
    follower.showEarlier(await this.ask('earlier'));
    this.refresh();
  }

  set(change: Partial<State>): void {
    this.store.setState((before) => {
      // Every component that shows an age is drawn again when `now` changes, so it moves only when that can matter.
      const time = this.outside.host.now();
      const now = change.timeline || change.now || time - before.now >= SECOND ? time : before.now;
      return reconcileTimeline(before, { ...before, ...change, now }, this.pathsOf);
    }, true);
  }

  /** Reads what is new in the journal. */
  refresh(): void {
    try {
      const timeline = this.follower.read();
      const before = this.state;
      // What the last operation reported is out of date once the agent has a new prompt.
      const message = newestTurn(timeline) === newestTurn(before.timeline) ? before.message : null;
      if (isSameTimeline(timeline, before.timeline)) return;
      this.set({ timeline, message, look: this.#lookIfAway() ?? before.look });
      this.#followAgent(before.timeline);
    } catch (error) {
      this.fail(error);
    }
  }

  /** Reads what the agents of every project are doing. */
  refreshProjects(isThorough = false): void {
    try {
      const projects = this.overview.read(isThorough);
      if (JSON.stringify(projects) !== JSON.stringify(this.state.projects)) this.set({ projects });
    } catch (error) {
      this.fail(error);
    }
  }

  /** Shows another place's timeline, under whatever views are open. */
  moveTo(root: string): void {
    if (root === this.follower.root) return;
    const follower = Project.follow(this.outside.host, root);
    const timeline = follower.read();
    endBisection(this);
    this.follower = follower;
    this.#lastLook = null;
    // The thread answers in order, so every later question is about that place.
    this.ask('moveTo', root).catch((error) => this.fail(error));
    const slice = initialTimelineSlice(timeline, this.outside.host.now(), this.pathsOf, follower.lastLook());
    this.store.setState({ ...slice, timeline, filesVersion: this.state.filesVersion + 1 });
  }

  /** The only agent has gone on in another place, and the user was watching it. */
  #followAgent(before: Followed): void {
    const { timeline, following, views, prompt } = this.state;
    const [agent, ...others] = timeline.agents;
    if (!agent || others.length > 0 || agent.project === timeline.root) return;
    const isWatching = following && views.length === 0 && !prompt;
    const wasHere = before.agents.some(
      ({ conversation, project }) => conversation === agent.conversation && project === before.root,
    );
    if (!isWatching || !wasHere) return;
    this.moveTo(agent.project);
    this.say('muted', `${agent.name} has gone on in ${this.state.timeline.name}, and so has this timeline.`);
  }

  /** The user's last look, if that was long enough ago for them to have left. */
  #lookIfAway(): Look | null {
    return this.#lastLook && this.outside.host.now() - this.#lastLook.time > AWAY_AFTER ? this.#lastLook : null;
  }

  #noteLook(): void {
    const { timeline, views } = this.state;
    if (!timeline.head || views[0]?.kind === 'overview') return;
    const earlier = this.#lookIfAway();
    if (earlier && earlier.head !== timeline.head.id) this.set({ look: earlier });
    const look = { head: timeline.head.id, time: this.outside.host.now() };
    if (earlier || look.head !== this.#lastLook?.head) this.follower.saveLook(look);
    this.#lastLook = look;
  }

  /** No event tells of an agent that has died, or has started in a worktree, so the first key after a pause checks for that. */
  noteKey(): void {
    const time = this.outside.host.now();
    if (time - this.#lastKeyTime > SECOND) {
      this.refresh();
      this.refreshProjects();
    }
    this.#lastKeyTime = time;
    this.#noteLook();
  }

  /** Reads the rest of the journal, or as much as is enough, a part at a time so that keys still work. */
  async readAll(isEnough: () => boolean = () => false): Promise<void> {
    while (!this.state.timeline.isWhole && !isEnough()) {
      this.follower.readOlder();
      this.set({ timeline: this.follower.read() });
      await new Promise(setImmediate);
    }
  }

  /** Has the next document that shows the present files read them again. */
  invalidateFiles(): void {
    this.set({ filesVersion: this.state.filesVersion + 1 });
  }

  open(view: StackedView): void {
    this.set({ views: [...this.state.views, view], query: '' });
  }

  close(): void {
    this.set({ views: this.state.views.slice(0, -1), query: '' });
  }

  closeAll(): void {
    this.set({ views: [], query: '' });
  }

  /** Changes the topmost view of a kind, if one is still open. */
  updateView<Kind extends StackedView['kind']>(kind: Kind, change: Partial<ViewOf<Kind>>): void {
    const { views } = this.state;
    const at = views.findLastIndex((view) => view.kind === kind);
    this.set({ views: views.map((view, index) => (index === at ? { ...view, ...change } : view)) });
  }

  say(tone: Message['tone'], text: string): void {
    this.set({ message: { tone, text } });
  }

  fail(error: unknown): void {
    this.say('error', this.outside.keymap.describe(toFailure(error)));
  }
}
