// Whether the mod is installed, and whether the agents that are running have loaded it.

import type { Adapter } from '../../../adapters/agents/adapter.ts';
import type { Host } from '../../../base/host.ts';
import { count } from '../../../base/text.ts';
import { liveAgents } from '../../../store/live-agents.ts';
import { readablePlaces } from '../../../store/open-store.ts';
import { Store } from '../../../store/store.ts';
import { applyInstall, planInstall, scopesAt } from '../install.ts';
import { initCommand } from './check-settings.ts';
import { type Finding, fine } from './finding.ts';

const WITHOUT_IT = 'Without it there is no `/back`, and a rewind restarts the agent.';

/** For an agent whose hooks are installed. */
export function checkMod(host: Host, adapter: Adapter, root: string | null): Finding[] {
  const { name, title, installer, controller } = adapter;
  const { hasMod } = installer;
  if (!hasMod) return [];
  const check = `${title} mod`;
  if (!scopesAt(root).some((scope) => hasMod(host, scope))) {
    const scope = scopesAt(root).find((each) => installer.isInstalled(host, each, () => {})) ?? null;
    const ofMod = () => planInstall(host, [adapter], scope).filter(({ shownAs }) => shownAs);
    const advice = `Run \`${initCommand(scope)}\`. ${WITHOUT_IT}`;
    return [
      {
        check,
        level: 'warning',
        message: 'It is missing, or from another version.',
        advice,
        fix: () => applyInstall(host, ofMod()),
      },
    ];
  }
  const agents = readablePlaces(host).flatMap((place) => liveAgents(new Store(host, place)));
  const inTerminals = agents.filter(
    ({ agent, argv }) => agent === name && controller.identify(argv)?.kind !== 'headless',
  );
  const running = [...new Map(inTerminals.map((process) => [process.pid, process])).values()];
  const without = running.filter((process) => !controller.switcher?.isListening(host, process));
  if (running.length === 0) return [fine(check, `Installed. No ${title} is running to show whether it loads.`)];
  if (without.length === 0) return [fine(check, `It has loaded, in ${count(running.length, 'running session')}.`)];
  const message = `It has not loaded in process ${without.map(({ pid }) => pid).join(', ')}.`;
  const advice = `Type \`/reload-plugins\` there. If it stays away, see \`/plugin\`: managed settings can turn mods off. ${WITHOUT_IT}`;
  return [{ check, level: 'warning', message, advice }];
}
