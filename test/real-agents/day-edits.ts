// The changes to files in a long day. Each is entered in the oracle's account as it is chosen.
import { shellLine } from '../../src/base/text.ts';
import { bash, write } from './claude-user.ts';
import type { Day } from './day.ts';
import { filesOf, type Party, pathOf, SHARED } from './day-oracle.ts';
import type { Call } from './mock-model.ts';

/** A file that did not exist, by its absolute path. */
export function newFile({ oracle, user }: Day, party: Party, content: string, extension = 'txt'): string {
  const path = `${oracle.agent.tree}${party}/${oracle.tick()}.${extension}`;
  oracle.change(path, content);
  return user.sandbox.path(path);
}

export function writeNewFile(day: Day): Call {
  const content = `written ${day.oracle.tick()}\n`;
  return write(newFile(day, 'agent', content), content);
}

/** Makes, overwrites or deletes one of a party's files, or changes its line of the shared one. */
function changeSlot(day: Day, party: Party): { slot: string; value: string | undefined } {
  const { oracle } = day;
  const { tree } = oracle.agent;
  const serial = oracle.tick();
  const old = day.pick(Object.keys(oracle.slots).filter((slot) => slot.startsWith(`${tree}${party}/`)));
  const choices: { slot: string; value: string | undefined }[] = [
    { slot: `${tree}${party}/${serial}.txt`, value: `made-${serial}\n` },
    { slot: `${tree}${SHARED}#${party}`, value: `line-${serial}` },
  ];
  if (old) choices.push({ slot: old, value: `changed-${serial}\n` }, { slot: old, value: undefined });
  const change = day.pick(choices);
  oracle.change(change.slot, change.value);
  day.trace.push(`      ${party}: ${change.slot} = ${change.value?.trim() ?? 'deleted'}`);
  return change;
}

export function shellEdit(day: Day): Call {
  const { slot, value } = changeSlot(day, 'agent');
  const file = shellLine([day.user.sandbox.path(pathOf(slot))]);
  if (value === undefined) return bash(`rm ${file}`);
  if (slot !== pathOf(slot)) return bash(`sed -i '1s/.*/agent: ${value}/' ${file}`);
  return bash(`mkdir -p ${day.root}/agent && echo ${value.trim()} > ${file}`);
}

export function editByHand(day: Day): void {
  const { sandbox } = day.user;
  const { slot, value } = changeSlot(day, 'user');
  if (value === undefined) sandbox.remove(slot);
  else sandbox.write(pathOf(slot), filesOf(day.oracle.slots)[pathOf(slot)] as string);
}
