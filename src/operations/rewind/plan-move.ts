// What follows from taking an agent to another session as it runs: which of its settings would stay, and which jobs end.

import { adapterFor } from '../../adapters/agents/registry.ts';
import { resolveLinks } from '../../base/files.ts';
import { Line } from '../../model/lineage.ts';
import { Timeline } from '../../model/timeline.ts';
import type { SessionRef } from '../../store/entries.ts';
import type { AgentProcess, Job } from '../../store/live-agents.ts';
import { sessionState } from '../../store/summary.ts';
import type { Caller } from '../agents/caller.ts';
import type { LiveSession } from '../agents/live-sessions.ts';
import { presentSetup, setupAfterRewind } from '../agents/setup.ts';
import type { Context } from '../core/context.ts';
import type { Difference } from './codes.ts';
import type { Proposal } from './plan.ts';
import type { ConversationPlan } from './plan-conversation.ts';

/** What a restart would bring back and a move would not. */
export function differencesAfterMove(
  { store }: Context,
  live: LiveSession,
  plan: ConversationPlan | null,
): Difference[] {
  const { process } = live;
  const { controller, conversations } = adapterFor(process.agent);
  if (!plan || !controller.switcher?.folderAfterMove) return [];
  const filed = (session: SessionRef) => ({
    ...session,
    transcript: conversations.locate(session) ?? session.transcript,
  });
  const place = store.at(live.project) ?? store;
  const shell = sessionState(place.summary(), process.session)?.folder;
  const move = { from: filed(process), to: filed(plan.anchor), shell: shell && resolveLinks(shell) };
  const present = presentSetup(place, process);
  const { settings, folder } = setupAfterRewind(process.agent, plan, present);
  const now = { ...present.settings, folder: controller.switcher.folderAfterMove(move, store.project) };
  const wanted = { ...settings, folder: folder && resolveLinks(folder) };
  return (['mode', 'model', 'effort', 'folder'] as const).flatMap((name) => {
    const [has, had] = [now[name], wanted[name]];
    return has && had && has !== had ? { name, now: has, wanted: had } : [];
  });
}

/** Whether the session that a plan leads to is among those that the agent can open as it runs. */
export function isInReach(process: AgentProcess, { anchor }: ConversationPlan): boolean {
  const { conversations } = adapterFor(process.agent);
  const present = conversations.locate(process) ?? process.transcript;
  return conversations.folderOf(present) === conversations.folderOf(anchor.transcript);
}

/** For an agent that takes orders. */
export function canBeMoved({ process }: LiveSession, caller: Caller, plan: ConversationPlan | null): boolean {
  const { switcher, runsTypedCommand } = adapterFor(process.agent).controller;
  if (switcher?.waitsForTypedCommand && caller !== 'user-inside' && runsTypedCommand?.(process)) return false;
  return !plan || !switcher?.folderAfterMove || isInReach(process, plan);
}

/** Those that the rewound turns have started. */
export function jobsRewound(
  { store }: Context,
  { process }: LiveSession,
  { kind, target, conversation }: Proposal,
): Job[] {
  const timeline = Timeline.of(store);
  const checkpoint = kind === 'restore' && target ? timeline.find(target) : undefined;
  const tip = conversation ? conversation.tip : checkpoint?.anchor && timeline.lineage.tipAt(checkpoint);
  if (tip === undefined) return [];
  const line = new Line(timeline.lineage, tip);
  return (process.background ?? []).filter(({ since }) => line.standingOf(since ?? null).rewound);
}
