// Starting an agent so that a rewind can start it again, in any terminal.

import { resolve } from 'node:path';
import { ADAPTERS, adapterFor } from '../../adapters/agents/registry.ts';
import type { AgentLaunch } from '../../adapters/terminals/run/wrapper.ts';
import type { Host } from '../../base/host.ts';

/** `name` is an agent's, or the path of its program. */
export function launchOf(host: Host, name: string, args: readonly string[]): AgentLaunch {
  const byPath = name.includes('/') ? ADAPTERS.find(({ controller }) => controller.identify([name])) : undefined;
  const { name: agent, controller } = byPath ?? adapterFor(name);
  // A restart may be in another folder.
  const program = byPath ? resolve(host.cwd, name) : controller.program;
  const added = controller.flagsToStayStoppable?.([program, ...args], host.env) ?? [];
  return { agent, argv: [program, ...added, ...args], cwd: host.cwd };
}
