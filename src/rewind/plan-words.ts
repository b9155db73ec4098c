// A plan and its outcome in words, the same on the command line and in the browser.
import { count } from '../system/text.ts';
import {
  type AgentPlan,
  type ConversationPlan,
  changesNothing,
  type Outcome,
  type Plan,
  type PlannedFile,
} from './plan.ts';

export const verbOf = ({ after }: PlannedFile): 'restore' | 'delete' => (after ? 'restore' : 'delete');

/** The folder changes that no file's row already implies. */
export function looseFolders({ files, folders }: Plan): { verb: string; path: string }[] {
  return folders
    .filter(
      ({ path, before, after }) =>
        (before !== null && after !== null) || !files.some((file) => `${file.path}/`.startsWith(`${path}/`)),
    )
    .map(({ path, after }) => ({ verb: after === null ? 'delete' : 'restore', path: `${path}/` }));
}

function conversationWords({ method, abandons }: ConversationPlan): string {
  const turns = count(abandons.length, 'turn');
  if (method === 'switch' || method === 'put-back') {
    return `Returns to the conversation as it was${abandons.length > 0 ? `, leaving the ${turns} made since` : ''}`;
  }
  const drops = abandons.length > 0 ? `Drops ${turns}` : 'Cuts the conversation there';
  if (method === 'fresh') return `${drops}, which leaves a fresh session`;
  return method === 'in-place' ? `${drops} from the transcript itself, after a backup` : drops;
}

function restartWords(agent: AgentPlan & { action: 'restart' }, prompt: string | null | undefined): string {
  const ready = prompt ? ' with that prompt ready to edit' : '';
  return `${agent.working ? 'stops' : 'restarts'} ${agent.process.agent} ${agent.working ? 'in mid-turn and restarts it ' : ''}in pane ${agent.seat.label}${ready}.`;
}

/** What becomes of the conversation and the agent. */
export function summarise(plan: Plan): string {
  const { conversation, agent } = plan;
  if (changesNothing(plan)) return 'Nothing would change.';
  const start = conversation ? conversationWords(conversation) : 'Leaves the conversation as it is';
  if (agent?.action === 'restart') return `${start}, and ${restartWords(agent, conversation?.prompt)}`;
  if (!conversation) return plan.owner || agent ? `${start}.` : '';
  const why = agent?.reason
    ? ` ${agent.process.agent} is not restarted, because ${agent.reason}. Afterwards quit it and`
    : ' Afterwards';
  return `${start}.${why} run \`rewind-tui resume\`.`;
}

export function summariseOutcome({ written, deleted, conversation }: Outcome): string {
  const parts = [
    written.length > 0 && `restored ${count(written.length, 'file')}`,
    deleted.length > 0 && `deleted ${count(deleted.length, 'file')}`,
    conversation && 'moved the conversation',
  ].filter(Boolean);
  const text = parts.join(', ') || 'no file changed';
  return `${text[0]?.toUpperCase()}${text.slice(1)}.`;
}
