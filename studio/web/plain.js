// Rewords the service's messages, which name flags and a recipe's keys, so that they name the form's fields.
import { figure } from './setting-kinds.js';
import { allSettings, settingNamed, worded } from './settings.js';
import { findingTitles } from './titles.js';

/** @typedef {import('./settings.js').Setting} Setting */

const quoted = (/** @type {string} */ label) => `“${label}”`;
const hyphenated = (/** @type {string} */ name) => name.replace(/[A-Z]/g, letter => `-${letter.toLowerCase()}`);

/** @type {Record<string, string>} What messages name besides a recipe's settings. */
const others = {
  reset: quoted('Start afresh'),
  rule: quoted('Rules'),
  'block-colour': quoted('Block colours'),
  'keep-textures': quoted('Keep its textures'),
};

/** @type {Record<string, string>} The server's own options, which no form has. */
const limits = {
  'limit-source-bytes': 'a source’s size',
  'limit-decoded-bytes': 'unpacked size',
  'limit-expansion': 'unpacked size',
  'limit-archive-entries': 'files in a zip',
  'limit-image-side': 'an image’s side',
  'limit-json-values': 'JSON values',
  'limit-json-depth': 'JSON nesting',
  'limit-node-depth': 'nested nodes',
  'limit-overdraw': 'overlapping surfaces',
  'job-timeout': 'a job’s time',
  'job-memory': 'a job’s memory',
};

/** @param {string} key */
function fieldFor(key) {
  const setting = settingNamed(key);
  return others[key] ?? (setting && quoted(setting.label));
}

/**
 * Words a setting with a value that the service wrote.
 * @param {string} key
 * @param {string} text
 */
function withValue(key, text) {
  const setting = settingNamed(key);
  if (!setting) return `${key} ${text}`;
  return quoted(text.startsWith('(') ? setting.label : `${setting.label}: ${worded(setting, setting.kind.decode(text))}`);
}

/** @type {(key: string, word: string) => boolean} */
const isOption = (key, word) => Boolean(settingNamed(key)?.kind.options?.some(([value]) => value === word));

const keys = allSettings.map(({ name }) => hyphenated(name));
const anyKey = keys.join('|');
/** Those that are no English words, and so mean a setting wherever they stand. */
const unmistakable = [...keys.filter(key => key.includes('-')), 'keep-textures', 'lods', 'vpm'].join('|');

/** @type {[RegExp, (...groups: string[]) => string][]} In order: whole phrases, then flags, then bare keys. */
const rewordings = [
  [/, and no value means "unlimited"/g, () => ''],
  [/\. An asset keeps a setting that is left out: to drop one, .* to keep/g, () => ''],
  [/; 'voxkiln validate' lists those of the source/g, () => ''],
  [/give each on its own, register a folder of them with 'voxkiln import', or/g, () => 'upload each on its own, or'],
  [/give --root a folder that holds both it and the model, or make/g, () => 'make'],
  [/, or block-colours in a recipe/g, () => ''],
  [/(max-\S+) in the recipe/g, (_, key) => key],
  [/upload again expecting the latest/g, () => 'bake it again'],
  [/start afresh with --reset/g, () => 'clear them'],
  [/it inherits (.*) from revision/g, (_, list) => `it keeps ${list.replace(/([a-z-]+) (\S+?)(?=, |$)/g, (_, key, text) => withValue(key, text))} from revision`],
  [/raise (?:the server's |the workers' |their )?--((?:limit|job)-[a-z-]+)(?: and --limit-expansion)?/g,
    (_, key) => `ask an admin to raise the limit on ${limits[key] ?? key.replace('limit-', '')}`],
  [/with --allow ([A-Z_,]+)/g, (_, codes) => `by ticking ${quoted(settingNamed('allow')?.kind.say(codes.split(',')) ?? codes)}`],
  [/--lods auto/g, () => fieldFor('auto-lods')],
  [/\bgive --lods more faces/g, () => `raise the counts in ${fieldFor('lods')}`],
  [/\b(?:add|set) (--join|fit-resolution)/g, (_, key) => `turn on ${key}`],
  [/\badd (--compress|--image-format)/g, (_, key) => `choose ${key}`],
  [/\bleave (\w+) out of --outputs/g, (_, kind) => `leave ${quoted(settingNamed('outputs')?.kind.say([kind]) ?? kind)} out of --outputs`],
  [/(?:--)?\b(resolution|vpm) (\d[\d.e+-]*\d|\d)/g, (_, key, n) => `${figure(Number(n))} voxels a ${key === 'vpm' ? 'metre' : 'side'}`],
  [/(?<![\w-])--([a-z-]+) ([\w-]+)/g, (all, key, word) => isOption(key, word) ? withValue(key, word) : all],
  [/(?<![\w-])--([a-z-]+)/g, (all, key) => fieldFor(key) ?? all],
  [/\bgive (compress|image-format) (\w+)/g, (_, key, word) => `choose ${withValue(key, word)}`],
  [/\b(max(?:-gpu)?-bytes is )(-?\d[\d,.e+]*\d|\d)(?:, over the ([\d,]+))?/g, (_, start, n, most) =>
    `${start}${inMegabytes(n)}${most ? `, over the ${inMegabytes(most)}` : ''}`],
  [new RegExp(`(^|^line \\d+: |^rule \\d+: |refused: |profile: )(${anyKey})(?= (is|has|holds|sets both|and vpm) )`, 'g'),
    (_, start, key) => `${start}${fieldFor(key)}`],
  [/(raise |set both with |is in both |up axis” is \S+ and |findings give when |remove )(faces(?=$|[.;])|allow|forward|strict|clips(?= from))/g,
    (_, start, key) => `${start}${fieldFor(key)}`],
  [new RegExp(`(?<![\\w./-])(${unmistakable})(?![\\w/-]|\\.\\w)`, 'g'), (_, key) => fieldFor(key)],
  [/\b[A-Z]+(?:_[A-Z]+)+\b|\bREMESHED\b/g, code => code in findingTitles ? quoted(findingTitles[code]) : code],
  [/(?<![\w.])\d(?:\.\d+)?e[-+]\d\d(?![\w.])/g, n => Math.abs(Math.log10(Number(n))) > 12 ? n : figure(Number(n))],
];

const inMegabytes = (/** @type {string} */ text) => `${figure(Number(text.replaceAll(',', '')) / 1e6)} MB`;

/**
 * Returns a message with the form's words for its flags, keys and codes. What it quotes is the user's own, and stays.
 * @param {string} message
 */
export function plain(message) {
  const [quote, placeholder] = [/"(?!unlimited")(?:[^"\\]|\\.)*"|\uFFFC/g, /\uFFFC/g];
  const quotes = message.match(quote) ?? [];
  let text = message.replace(quote, '\uFFFC');
  for (const [pattern, reword] of rewordings) text = text.replace(pattern, reword);
  return text.replace(placeholder, () => quotes.shift() ?? '');
}
