// The header and the footer.

import { isNeedless } from '../../../operations/rewind/plan.ts';
import { nounOf } from '../../../operations/rewind/plan-words.ts';
import type { CommandName, Keymap } from '../bindings.ts';
import { BOTH_FROM } from '../layout.ts';
import { matchesIn } from '../matches.ts';
import { contextOf, type State, selectedIndex, topView } from '../state.ts';
import { clip, type Line, type Segment, spaces, splitAt, spread, text, widthOf } from '../text/line.ts';

const DOT = text(' · ', 'muted');

function activity({ agents, recording, rows, scan }: State['timeline']): Segment[] {
  if (scan)
    return [
      text(`taking a snapshot${scan.total > 0 ? ` ${Math.round((scan.done / scan.total) * 100)}%` : ''}`, 'warning'),
    ];
  if (recording === 'off') return [text('recording is off', 'warning')];
  const working = agents.filter((agent) => agent.working).length;
  if (agents.length > 2)
    return [text(`${agents.length} agents, ${working} working`, working > 0 ? 'success' : 'muted')];
  if (agents.length > 0)
    return agents.map(({ name, doing, working: isWorking }) =>
      text(`${name} ${doing}`, isWorking ? 'success' : 'muted'),
    );
  return recording === 'no-hooks' && !rows.some(({ kind, checkpoint }) => kind === 'turn' && !checkpoint?.origin)
    ? [text('hooks not installed', 'warning')]
    : [];
}

export function headerLine({ timeline, size, ...state }: State): Line {
  // A plan is not narrowed by the filter.
  const filter = state.views.some(({ kind }) => kind === 'plan') ? null : state.filter;
  const label = filter && (filter.by === 'file' ? filter.path : filter.by === 'pin' ? 'pinned' : filter.label);
  const right: Line = label ? clip([text(' only ', 'muted'), text(label, 'accent'), spaces(1)], size.columns >> 1) : [];
  const join = (parts: Segment[]): Line => [
    text(` ${timeline.name}`, 'strong'),
    ...parts.flatMap((part) => [DOT, part]),
  ];
  const own = timeline.ownBranch ? [text(`on ${timeline.ownBranch}`, 'pin')] : [];
  const whole = join([
    ...own,
    ...(timeline.branch ? [text(`git:${timeline.branch}`, 'accent')] : []),
    ...activity(timeline),
  ]);
  // What the agent is doing matters more than the branch.
  const fits = widthOf(whole) + widthOf(right) <= size.columns || activity(timeline).length === 0;
  return spread(fits ? whole : join([...own, ...activity(timeline)]), right, size.columns);
}

type Hint = readonly [commands: CommandName | readonly CommandName[], label: string];

function hintsFor(state: State): readonly Hint[] {
  const view = topView(state);
  if (view?.kind === 'help')
    return [
      ['back', 'back'],
      [['down', 'up'], 'scroll'],
    ];
  if (view?.kind === 'branches')
    return [
      ['confirm', 'switch'],
      ['newBranch', 'new'],
      ['merge', 'merge'],
      ['mark', 'compare'],
      ['back', 'back'],
      ['deleteBranch', 'delete'],
    ];
  if (view?.kind === 'conversation')
    return [
      ['back', 'back'],
      ['toggle', view.unfolded ? 'hide results' : 'show results'],
      ['rewind', 'rewind'],
      ['diff', 'diff'],
    ];
  if (view?.kind === 'diff') {
    const restore: Hint[] = view.before ? [['rewind', 'restore file']] : [];
    return [
      ['back', 'back'],
      [['previousFile', 'nextFile'], 'file'],
      [['next', 'previous'], 'hunk'],
      ...restore,
      [['moreContext', 'lessContext'], 'context'],
      ['wrap', 'wrap'],
      ['sideBySide', 'split'],
      ['pager', 'pager'],
    ];
  }
  if (view?.kind === 'plan') {
    if (view.working) return [];
    const confirm: Hint[] =
      view.shown && !view.shown.plan.obstacle && !isNeedless(view.shown.plan)
        ? [['confirm', nounOf(view.shown.plan.request.kind)]]
        : [];
    const aboutFiles: Hint[] = [
      ['diff', 'diff'],
      view.cursor === null ? ['focus', 'pick files'] : ['toggle', 'toggle'],
    ];
    const hasFiles = view.shown?.plan.files.length !== 0 || view.except.length > 0;
    return [...confirm, ['back', 'cancel'], ...(hasFiles ? aboutFiles : [])];
  }
  if (state.timeline.rows.length === 0)
    return [
      ['save', 'save a checkpoint'],
      ['quit', 'quit'],
    ];
  if (state.mark)
    return [
      ['mark', 'compare with the marked row'],
      ['back', 'unmark'],
    ];
  const searching: Hint[] = state.search ? [[['next', 'previous'], matchCount(state)]] : [];
  const undo: Hint[] = state.timeline.canUndo ? [['undo', 'undo']] : [];
  const preview: Hint[] = state.size.rows < BOTH_FROM ? [['focus', state.focus === 'list' ? 'preview' : 'list']] : [];
  return [
    ...searching,
    ['rewind', 'rewind'],
    ['confirm', 'diff'],
    ...undo,
    ...preview,
    ...(state.timeline.ownBranch ? [['branches', 'branches'] as const] : []),
    ['conversation', 'conversation'],
    ['search', 'search'],
    ['filter', 'filter'],
    ['mark', 'compare'],
    ['pin', 'pin'],
    ['quit', 'quit'],
  ];
}

function matchCount(state: State): string {
  const matches = matchesIn(state.list, state.search, state.timeline.pins);
  const at = matches.indexOf(selectedIndex(state));
  return matches.length === 0 ? 'no match' : `${at === -1 ? '' : `${at + 1} of `}${matches.length} found`;
}

function promptLine(state: State, label: string, typed: string): Line {
  const right: Line = label === '/' && typed ? [text(` ${matchCount(state)} `, 'muted')] : [];
  const start = clip([text(` ${label}`, 'accent')], state.size.columns - 8);
  const entry: Line = [text(typed), spaces(1, 'selection')];
  const excess = widthOf(entry) - (state.size.columns - widthOf(start) - widthOf(right));
  return spread([...start, ...(excess > 0 ? splitAt(entry, excess + 1)[1] : entry)], right, state.size.columns);
}

/** As many hints as fit, the most useful first, and always the way to the help. */
export function footerLine(state: State, keymap: Keymap): Line {
  if (state.prompt) return promptLine(state, state.prompt.label, state.prompt.text);
  const context = contextOf(state);
  const draw = ([commands, label]: Hint): Line => {
    const keys = [commands]
      .flat()
      .map((command) => keymap.label(command, context))
      .join(' ');
    return keys.trim() ? [text(` ${keys}`, 'key'), text(` ${label} `, 'muted')] : [];
  };
  const hints = hintsFor(state);
  const help = context === 'help' || hints.length === 0 ? [] : draw(['help', 'help']);
  const line: Segment[] = [];
  const gap = spaces(state.size.columns >= 70 ? 1 : 0);
  for (const hint of hints.map((own, index) => (index === 0 ? draw(own) : [gap, ...draw(own)]))) {
    if (line.length > 0 && widthOf(line) + widthOf(hint) + widthOf(help) > state.size.columns) break;
    line.push(...hint);
  }
  return spread(line, help, state.size.columns);
}
