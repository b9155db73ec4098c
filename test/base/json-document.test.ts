// The edits that `JsonDocument` makes by hand, each beside what jsonc-parser's own would do to the user's file.
import { applyEdits, modify } from 'jsonc-parser';
import { expect, test } from 'vitest';
import { JsonDocument } from '../../src/base/json-document.ts';

const formattingOptions = { tabSize: 2, insertSpaces: true };

test.each([
  ['the values beside an edit keep their layout', '{\n  "a": [1, 2]\n}', 'b', 3, '{\n  "a": [1, 2],\n  "b": 3\n}'],
  ['a comment stays on its line', '{\n  "a": 1 // mine\n}', 'b', 2, '{\n  "a": 1, // mine\n  "b": 2\n}'],
  ['a comment outlives its neighbour', '{\n  "a": 1, // mine\n  "b": 2\n}', 'b', undefined, '{\n  "a": 1 // mine\n}'],
  ['of two equal keys, the one that counts is changed', '{"a":1,"a":2}', 'a', 3, '{"a":1,"a":3}'],
])('%s, which `modify` does not do', (_, text, key, value, wanted) => {
  const document = new JsonDocument('settings.json', text);
  const edited = value === undefined ? document.remove([key]) : document.set([key], value);
  expect(edited.text).toBe(wanted);
  expect(applyEdits(text, modify(text, [key], value, { formattingOptions }))).not.toBe(wanted);
});
