// Rewords the service's messages, which name flags and a recipe's keys, so that they name the form's fields.
import { figure } from './setting-kinds.js';
import { allSettings, settingNamed, worded } from './settings.js';
import { findingTitles } from './titles.js';

const quoted = (/** @type {string} */ label) => `“${label}”`;
const hyphenated = (/** @type {string} */ name) => name.replace(/[A-Z]/g, letter => `-${letter.toLowerCase()}`);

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

/**
 * Returns the label of a key's field, or the key if it has none.
 * @param {string} key
 */
function fieldFor(key) {
  const setting = settingNamed(key === 'block-colour' ? 'block-colours' : key);
  return setting ? quoted(setting.label) : key;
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

/** @type {(name: string, words: string[]) => string} */
const choices = (name, words) => quoted(settingNamed(name)?.kind.say(words) ?? words.join(', '));

/** @param {string} list Such as "faces 20, lods 9,5". */
const inherited = list => list.replace(/([a-z-]+) (\S+?)(?=, |$)/g, (_, key, text) => withValue(key, text));

const inMegabytes = (/** @type {string} */ text) => `${figure(Number(text.replaceAll(',', '')) / 1e6)} MB`;

/** The keys that are no English words, and so mean a setting wherever they stand. */
const unmistakable = [...allSettings.map(({ name }) => hyphenated(name)).filter(key => key.includes('-')), 'lods', 'vpm'].join('|');

/** @type {[RegExp, (...groups: string[]) => string][]} They apply in order. */
const rewordings = [
  // Advice that suits only the command line.
  [/, and no value means "unlimited"/g, () => ''],
  [/\. An asset keeps a setting that is left out: to drop one, .* to keep/g, () => ''],
  [/; 'voxkiln validate' lists those of the source/g, () => ''],
  [/, or block-colours in a recipe/g, () => ''],
  [/give each on its own, register a folder of them with 'voxkiln import', or/g, () => 'upload each on its own, or'],
  [/give --root a folder that holds both it and the model, or make/g, () => 'make'],
  [/(max-\S+) in the recipe/g, (_, key) => key],
  [/upload again expecting the latest/g, () => 'bake it again'],
  [/start afresh with --reset/g, () => 'clear them'],
  [/it inherits (.*) from revision/g, (_, list) => `it keeps ${inherited(list)} from revision`],

  // The server's own options.
  [/raise (?:the server's |the workers' |their )?(?=--limit-|--job-)/g, () => 'ask an admin to raise '],
  [/--((?:limit|job)-[a-z-]+)(?: and --limit-expansion)?/g, (_, key) => `the limit on ${limits[key] ?? key.replace('limit-', '')}`],

  // Settings with their values.
  [/with --allow ([A-Z_,]+)/g, (_, codes) => `by ticking ${choices('allow', codes.split(','))} under --allow`],
  [/\bleave (\w+) out of --outputs/g, (_, kind) => `leave ${choices('outputs', [kind])} out of --outputs`],
  [/--lods auto/g, () => '--auto-lods'],
  [/\bgive --lods more faces/g, () => 'raise the counts in --lods'],
  [/\b(?:add|set) (--join|fit-resolution)/g, (_, key) => `turn on ${key}`],
  [/\b(?:add --|give )(compress|image-format) /g, (_, key) => `choose --${key} `],
  [/(?:--)?\b(resolution|vpm) (\d[\d.e+-]*\d|\d)/g, (_, key, n) => `${figure(Number(n))} voxels a ${key === 'vpm' ? 'metre' : 'side'}`],
  [/(?<![\w-])--([a-z-]+) ([\w-]+)/g, (all, key, word) => isOption(key, word) ? withValue(key, word) : all],
  [/(?<=-bytes is (?:\S+, over the )?)-?\d(?:[\d,.e+]*\d)?/g, inMegabytes],

  // Flags, and then keys, which are told from English words by where they stand.
  [/(?<![\w-])--([a-z-]+)/g, (all, key) => fieldFor(key) === key ? all : fieldFor(key)],
  [/(?<=^|^line \d+: |refused: |its profile: )\w+(?= (?:is|has|holds|sets both|and vpm) )/g, fieldFor],
  [/(?<=raise |set both with )faces(?=$|[.;])|(?<=is in both )allow|(?<= and )forward(?= is )|(?<=give when )strict/g, fieldFor],
  [/(?<=remove |leave it out of )clips\b/g, fieldFor],
  [new RegExp(`(?<![\\w./-])(?:${unmistakable})(?![\\w/-]|\\.\\w)`, 'g'), fieldFor],

  // A limit on a percentage.
  [/(?<=\d% [^:.]*, over the limit of )\d+(?:\.\d+)?(?![\d%]|[.,]\d)/g, n => `${n}%`],

  // Codes, and numbers with exponents.
  [/(?<=fails on the \w+ )[A-Z_]+|[A-Z_]+(?= findings | is in both )/g, code => quoted(findingTitles[code] ?? code)],
  [/(?<![\w.])\d(?:\.\d+)?e[-+](?:0\d|1[0-2])(?!\w|\.\w)/g, n => figure(Number(n))],
];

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
