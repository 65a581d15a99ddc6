// Holds the studio's fields and words to the service's settings, codes and messages, which studio_words_test.go sends as JSON.
import assert from 'node:assert/strict';
import { json } from 'node:stream/consumers';
import { entryKinds } from '../../../studio/web/entries.js';
import { plain } from '../../../studio/web/plain.js';
import { allSettings, settingsIn, settingsQuery } from '../../../studio/web/settings.js';
import { failureTitles, findingTitles } from '../../../studio/web/titles.js';

const { settings, lists, codes, refusals, literals } = await json(process.stdin);
const faults = [];

for (const [name, choices] of Object.entries(settings)) {
  const setting = allSettings.find(setting => setting.name === name);
  if (!setting || (setting.kind.control === 'none' && !setting.whyNoField)) {
    faults.push(`${name} has neither a field nor a reason for none: add it to studio/web/settings.js`);
    continue;
  }
  const offered = [...setting.kind.options ?? [], ...setting.kind.further ?? []].map(([value]) => value);
  if (choices) assert.deepEqual(offered.sort(), choices.sort(), `the choices of ${name}`);
}
assert.deepEqual(allSettings.filter(({ name }) => !(name in settings)), [], 'fields for no setting');
assert.equal(new Set(allSettings.map(({ label }) => label)).size, allSettings.length, 'two fields have one label');

for (const [list, fields] of Object.entries(lists)) {
  const { selectors, effects, picked = [] } = entryKinds[list];
  const offered = new Set([...selectors.map(([key]) => key), ...effects.map(({ key }) => key), ...picked]);
  assert.deepEqual([...offered].sort(), Object.keys(fields).sort(), `what an entry of ${list} can have`);
}

for (const code of codes.filter(code => !findingTitles[code] && !failureTitles[code])) faults.push(`${code} has no title in titles.js`);

const flagOf = name => name.replace(/[A-Z]/g, letter => `-${letter.toLowerCase()}`);
const keys = Object.keys(settings).map(flagOf);
const flag = /(?<![\w-])--[a-z]|'voxkiln [a-z]/;
const jargon = new RegExp(`\\b(${[...keys.filter(key => key.includes('-')), 'lods', 'vpm'].join('|')})\\b|\\de[-+]\\d|proto:`);
const leadingKey = new RegExp(`^(line \\d+: |rule \\d+: )?(${keys.join('|')}) (is|has|holds|sets|and) `);
const unquoted = text => text.replace(/"[^"]*"/g, '""');

const phrases = literals.filter(text => flag.test(text) || (/^[^%]* /.test(text) && !text.includes('|') && jargon.test(text)));
assert(phrases.length > 100 && refusals.length > 100, 'the messages were not found');
for (const message of [...phrases, ...refusals]) {
  const shown = plain(message);
  const isPlain = ![flag, jargon, leadingKey].some(pattern => pattern.test(unquoted(shown)));
  if (!isPlain) faults.push(`plain.js leaves "${shown}"`);
}

for (const [message, wanted] of Object.entries({
  'raise --faces': 'raise “Triangles”',
  'accept it with --allow PART_REMOVED': 'accept it by ticking “A part that does not fit” under “Accept a loss”',
  'maxFaces is 1.5: give a whole number': '“Triangle limit” is 1.5: give a whole number',
  'max-bytes is -1e+06, and no value means "unlimited": give a number above 0': '“Largest file” is -1 MB: give a number above 0',
  'it fits at --resolution 48; or raise max-voxels in the recipe': 'it fits at 48 voxels a side; or raise “Most voxels”',
  '9.4% of the visible surface is lost, over the limit of 1': '9.4% of the visible surface is lost, over the limit of 1%',
  'give --unit mm for 0.9 m': 'give “Source’s unit: Millimetres” for 0.9 m',
  'node "--faces max-bytes $& 1e+06" in max-faces.glb': 'node "--faces max-bytes $& 1e+06" in max-faces.glb',
})) assert.equal(plain(message), wanted);

const sample = {
  faces: 8000, maxBytes: 150_000, scale: [1, -1, 0.5], strict: false, ground: true, engine: 'godot', allow: ['PART_REMOVED'],
  clips: ['anims/*.fbx'], rules: [{ node: 'Door, "left"', lock: true }],
};
assert.deepEqual(settingsIn(new URLSearchParams({ asset: 'chair', ...settingsQuery(sample) })), sample);
assert.deepEqual(faults, []);
