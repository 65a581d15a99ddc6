// The kinds of value that a setting can have: how each is typed, put in words, and kept in an address.
import { bytes, count, listed } from './format.js';

/** @typedef {import('./types.js').Settings[string]} Value */

/**
 * @typedef {object} Kind
 * @property {'text' | 'menu' | 'switch' | 'checks' | 'entries' | 'none'} control
 * @property {(text: string) => Value} decode Reads an address's text. What it cannot read stays text, which the field then refuses.
 * @property {(value: Value) => string} say
 * @property {(text: string) => Value} [parse] Reads what was typed, or throws an Error that says what to give.
 * @property {(value: Value) => string} [write] Returns what would be typed.
 * @property {string[][]} [options] Values with their labels.
 * @property {string[][]} [further] More options, which are too many to show at once.
 * @property {string} [keyboard] The input mode.
 */

const mostWhole = 2 ** 32 - 1;

/** Writes a number with no exponent. */
export const figure = (/** @type {number} */ n) => n.toLocaleString('en', { maximumFractionDigits: 12 });

const typed = (/** @type {Value} */ value) => typeof value === 'number' ? figure(value).replaceAll(',', '') : String(value);
const items = (/** @type {Value} */ value) => /** @type {(string | number)[]} */ ([value].flat());
const decoded = (/** @type {string} */ text) => Number.isFinite(Number(text)) ? Number(text) : text;

/**
 * Reads a number whose thousands may be marked, or returns NaN.
 * @param {string} text
 */
function numberIn(text) {
  const digits = /^[1-9]\d{0,2}([,_ ]\d{3})+$/.test(text) ? text.replace(/\D/g, '') : text;
  return /^[-+]?(\d+\.?\d*|\.\d+)$/.test(digits) ? Number(digits) : NaN;
}

/**
 * @param {number} least
 * @param {number} most
 * @returns {Kind}
 */
export const decimal = (least, most) => ({
  control: 'text',
  keyboard: 'decimal',
  decode: decoded,
  write: typed,
  say: value => typeof value === 'number' ? figure(value) : String(value),
  parse(text) {
    const n = numberIn(text);
    if (n >= least && n <= most) return n;
    throw new Error(`Give a number from ${figure(least)} to ${figure(most)}${text.includes(',') ? ', with a point for decimals' : ''}.`);
  },
});

/**
 * @param {string} text
 * @param {number} most
 */
function wholeIn(text, most) {
  const n = numberIn(text);
  if (n > most) throw new Error(`Give at most ${count(most)}.`);
  if (!(n >= 1) || text.includes('.')) throw new Error('Give a whole number above 0, with no point.');
  return n;
}

/** @returns {Kind} */
export const whole = (most = mostWhole) => ({ ...decimal(1, most), keyboard: 'numeric', parse: text => wholeIn(text, most) });

/**
 * A number of bytes, which is typed in MB unless it has a unit.
 * @returns {Kind}
 */
export const megabytes = (most = mostWhole) => ({
  control: 'text',
  keyboard: 'decimal',
  decode: decoded,
  write: value => typed(typeof value === 'number' ? value / 1e6 : value),
  say: value => typeof value === 'number' ? bytes(value) : String(value),
  parse(text) {
    const [, digits = '', unit = 'mb'] = /^(.*?)\s*([kmg]?b)?$/.exec(text.toLowerCase()) ?? [];
    const n = Math.round(numberIn(digits) * 1000 ** ['b', 'kb', 'mb', 'gb'].indexOf(unit));
    if (n > most) throw new Error(`Give at most ${count(Math.floor(most / 1e6))} MB.`);
    if (!(n >= 1)) throw new Error('Give a size above 0, such as 2.5 or 150 KB.');
    return n;
  },
});

/** @type {Omit<Kind, 'parse'>} */
const numbers = {
  control: 'text',
  decode: text => listed(text).every(item => Number.isFinite(Number(item))) ? listed(text).map(Number) : text,
  write: value => items(value).map(typed).join(', '),
  say: value => items(value).map(typed).join(', '),
};

/** @type {Kind} */
export const levels = {
  ...numbers,
  parse(text) {
    const all = text.split(/[\s,]+/).filter(Boolean);
    if (/auto/i.test(text)) throw new Error('Clear this, and set “Pick the levels for me” to Yes.');
    if (all.length === 0 || all.some(item => !/^[1-9]\d*$/.test(item))) throw new Error('Give triangle counts, such as 3000, 1000.');
    if (all.length > 8) throw new Error('Give at most 8 levels.');
    return all.map(item => wholeIn(item, mostWhole));
  },
};

/** @type {Kind} */
export const factors = {
  ...numbers,
  parse(text) {
    const all = text.split(/[\s,]+/).filter(Boolean).map(numberIn);
    if ([1, 3].includes(all.length) && all.every(n => Math.abs(n) >= 1e-6 && Math.abs(n) <= 1e6)) return all;
    throw new Error('Give one number other than 0, such as 0.5, or one for each of X, Y and Z.');
  },
};

/** @type {Kind} */
export const names = { ...numbers, decode: listed, parse: listed };

/**
 * @param {string[][]} options
 * @param {string} word
 */
const labelOf = (options, word) => options.find(([value]) => value.toLowerCase() === word.toLowerCase())?.[1] ?? word;

/**
 * @param {string[][]} options
 * @returns {Kind}
 */
export const oneOf = options => ({ control: 'menu', options, decode: String, say: value => labelOf(options, String(value)) });

/**
 * @param {string[][]} options
 * @param {string[][]} [further]
 * @returns {Kind}
 */
export const someOf = (options, further = []) => ({
  control: 'checks',
  options,
  further,
  decode: listed,
  say: value => items(value).map(word => labelOf([...options, ...further], String(word))).join(', '),
});

/** @type {Kind} */
export const yesOrNo = {
  control: 'switch',
  options: [['true', 'Yes'], ['false', 'No']],
  decode: text => !/^(false|no|off|0)$/i.test(text),
  say: value => value ? 'Yes' : 'No',
};

/**
 * A list of further settings, such as the rules.
 * @param {'entries' | 'none'} control
 * @returns {Kind}
 */
export const entries = control => ({
  control,
  say: value => count(items(value).length),
  decode(text) {
    try {
      return [JSON.parse(text)].flat().filter(entry => entry && typeof entry === 'object');
    } catch {
      return []; // The address was cut short.
    }
  },
});
