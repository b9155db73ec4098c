// What an agent would load from a session's records, worked out without the code under test.

export interface Loaded {
  readonly prompts: string[];
  /** The ids of all its calls, of those that are steps, and of those that have a result. */
  readonly calls: string[];
  readonly steps: string[];
  readonly results: string[];
}

interface CopilotRecord {
  type: string;
  agentId?: string;
  data: { content: string; toolCallId: string; toolRequests: { toolCallId: string; name: string }[] };
}

function copilot(records: CopilotRecord[]): Loaded {
  const dataOf = (wanted: string) =>
    records.filter(({ type, agentId }) => type === wanted && !agentId).map(({ data }) => data);
  const calls = dataOf('assistant.message').flatMap(({ toolRequests }) => toolRequests);
  return {
    prompts: dataOf('user.message').map(({ content }) => content),
    calls: calls.map(({ toolCallId }) => toolCallId),
    steps: calls.filter(({ name }) => name !== 'task').map(({ toolCallId }) => toolCallId),
    results: dataOf('tool.execution_complete').map(({ toolCallId }) => toolCallId),
  };
}

interface PiRecord {
  id: string;
  parentId?: string | null;
  message?: { role: string; toolCallId: string; content: { type: string; id: string; text: string }[] };
}

/** It follows parents from the last line. */
function pi([, ...records]: PiRecord[]): Loaded {
  const chain: PiRecord[] = [];
  for (let record = records.at(-1); record; record = records.find(({ id }) => id === record?.parentId))
    chain.unshift(record);
  const from = (role: string) => chain.flatMap(({ message }) => (message?.role === role ? message : []));
  const calls = from('assistant').flatMap(({ content }) => content.filter(({ type }) => type === 'toolCall'));
  return {
    prompts: from('user').flatMap(({ content }) => content.map(({ text }) => text)),
    calls: calls.map(({ id }) => id),
    steps: calls.map(({ id }) => id),
    results: from('toolResult').map(({ toolCallId }) => toolCallId),
  };
}

export const SESSION_READERS: Record<string, (records: never[]) => Loaded> = { copilot, pi };
