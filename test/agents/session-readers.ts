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

export const SESSION_READERS: Record<string, (records: never[]) => Loaded> = { copilot };
