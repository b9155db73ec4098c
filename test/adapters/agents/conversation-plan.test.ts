// A conversation's plan is made once, and carried out later by whoever is given it.
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { type ConversationPlan, planConversation } from '../../../src/operations/rewind/plan-conversation.ts';
import { prepareConversationWrite } from '../../../src/operations/rewind/write-conversation.ts';
import type { Checkpoint } from '../../../src/store/entries.ts';
import { RECORDINGS, replay } from '../../support/fixtures.ts';
import { Sandbox } from '../../support/sandbox.ts';

/** The plan to take back the last prompt, after it has been through JSON. */
async function plannedRewind(inPlace = false) {
  const sandbox = new Sandbox();
  const [file = ''] = await replay(sandbox, RECORDINGS.simple);
  const target = sandbox.checkpoints('prompt').at(-1) as Checkpoint;
  const project = sandbox.open();
  const planned = planConversation(project, target, { inPlace });
  const plan: ConversationPlan = JSON.parse(JSON.stringify(planned));
  return { sandbox, file, plan, prompt: JSON.stringify(target.prompt) };
}

test('a fork leaves the original as it is', async () => {
  const { sandbox, file, plan, prompt } = await plannedRewind();
  const original = sandbox.read(file);
  const prepared = prepareConversationWrite(sandbox.open(), plan);
  expect([plan.method, prepared?.overwrites]).toEqual(['fork', null]);
  const created = await prepared?.write();
  expect(created?.session).not.toBe(plan.from.session);
  expect(sandbox.read(created?.transcript ?? '')).not.toContain(prompt);
  expect(sandbox.read(file)).toBe(original);
});

test('a rewind in place names the session that it overwrites, and writes nothing until asked', async () => {
  const { sandbox, file, plan, prompt } = await plannedRewind(true);
  const prepared = prepareConversationWrite(sandbox.open(), plan);
  expect([plan.overwritesSession, prepared?.overwrites]).toEqual([true, plan.from]);
  expect(sandbox.read(file)).toContain(prompt);
  expect(await prepared?.write()).toEqual(plan.from);
  expect(sandbox.read(file)).not.toContain(prompt);
});

test('it no longer holds when the session has lost that moment, or is gone', async () => {
  const { sandbox, file, plan } = await plannedRewind();
  fs.writeFileSync(file, '{}\n');
  expect(prepareConversationWrite(sandbox.open(), plan)).toBeNull();
  fs.rmSync(file);
  expect(prepareConversationWrite(sandbox.open(), plan)).toBeNull();
});

test('it no longer holds when the conversation has gone on to another session', async () => {
  const { sandbox, plan } = await plannedRewind();
  sandbox.ok('back', '--conversation', '--yes');
  expect(prepareConversationWrite(sandbox.open(), plan)).toBeNull();
});
