// What becomes of the conversation, and of the agents that are running.

import { adapterFor } from '../../../adapters/agents/registry.ts';
import { count, headline } from '../../../base/text.ts';
import { liveSessions } from '../../agents/live-sessions.ts';
import { type Advice, type AgentPlan, writesFiles } from '../plan.ts';
import { concernedSession } from '../plan-agent.ts';
import { remark, type Subject, warning } from './subject.ts';

const SETUP_WORDS = { mode: 'the permission mode', model: 'the model', effort: 'the effort', folder: 'the folder' };

export function* aboutConversation({ project, plan: { conversation } }: Subject): Iterable<Advice> {
  if (!conversation) return;
  const { prompt, lostAttachments, shellFolder, setup } = conversation;
  const { title, conversations } = adapterFor(conversation.from.agent);
  if (prompt && lostAttachments) {
    const them = lostAttachments === 1 ? 'it' : 'them';
    yield remark(
      `The prompt had ${count(lostAttachments, 'pasted image')} that cannot be filled in again. Paste ${them} once more.`,
    );
  }
  if (conversation.anchor.subagent)
    yield warning(
      'A subagent cannot be resumed part-way. The main conversation goes back to where it was at that moment.',
    );
  if (conversation.isWholeTurn)
    yield remark(`${title} can only be cut between turns, so its conversation goes back to before this turn's prompt.`);

  const { inPlace } = conversations;
  const service = conversation.method === 'in-place' && inPlace.isSupported && inPlace.remoteCopy(project.host);
  if (service)
    yield warning(
      `${title} syncs sessions to ${service}, whose copy may still hold what is cut. A new session is safer.`,
    );
  if (shellFolder && setup.folder && setup.folder !== shellFolder)
    yield warning(
      `The agent's shell was in ${shellFolder}. It comes back in ${setup.folder}, where its session and its settings are.`,
    );
}

function* aboutSetup(agent: AgentPlan): Iterable<Advice> {
  const { process, differences } = agent;
  if (differences.length === 0) return;
  if (agent.action === 'restart' && agent.terminal.kind !== 'plugin') {
    const wanted = differences.map(({ name, wanted }) => `${SETUP_WORDS[name]} ${wanted}`);
    yield remark(`Only a restart gives ${process.agent} back ${wanted.join(' and ')}.`);
    return;
  }
  for (const { name, now, wanted } of differences)
    yield warning(`${process.agent} goes on with ${SETUP_WORDS[name]} ${now}, where it had ${wanted}.`);
}

export function* aboutAgents({ project, plan }: Subject): Iterable<Advice> {
  const { agent } = plan;
  const all = plan.options.byAgent ? [] : liveSessions(project.store);
  const concerned = concernedSession(all, plan);
  for (const other of writesFiles(plan) ? all : [])
    if (other.working && other !== concerned)
      yield warning(`Another ${other.process.agent} session is at work here, and is not stopped.`);
  if (!agent) return;

  yield* aboutSetup(agent);
  if (agent.action !== 'restart') return;
  const jobs = agent.endsJobs.map(({ description }) => headline(description, 60));
  if (jobs.length > 0) yield warning(`These background jobs end: ${jobs.join('; ')}.`);
  if (agent.working && concerned?.state?.queue)
    yield warning(`Any prompt that still waits in ${agent.process.agent}'s queue is dropped.`);
}
