import { Refusal } from '../../base/errors.ts';
import type { Adapter } from './adapter.ts';
import { claude } from './claude/index.ts';
import { codex } from './codex/index.ts';
import { copilot } from './copilot/index.ts';
import { droid } from './droid/index.ts';
import { gemini } from './gemini/index.ts';
import { opencode } from './opencode/index.ts';
import { pi } from './pi/index.ts';

export const ADAPTERS: readonly Adapter[] = [claude, droid, codex, gemini, copilot, pi, opencode];

export const AGENT_NAMES = ADAPTERS.map(({ name }) => name);

export function adapterFor(name: string): Adapter {
  const adapter = ADAPTERS.find((candidate) => candidate.name === name);
  if (!adapter)
    throw new Refusal('not-found', `There is no agent "${name}".`, `Choose one of: ${AGENT_NAMES.join(', ')}.`);
  return adapter;
}
