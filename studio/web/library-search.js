// A search of the library: its place in the address, and what the service finds for it.
import { get } from './api.js';
import { href } from './dom.js';

/** @typedef {import('./types.js').Published} Published */
/** @typedef {{query: string, tags: string[], sort: string, removed: boolean, page: number}} Search */
/** @typedef {{tag: string, assets: number}} TagCount */
/** @typedef {{assets: Published[], total: number, tags: TagCount[], problems: string[]}} Found */

export const pageSize = 24;
const countTags = 1000;

/** Each order with its label. A "-" turns one of the service's orders round. */
export const orders = [
  ['', 'Name, A to Z'], ['-name', 'Name, Z to A'],
  ['date', 'Newest first'], ['-date', 'Oldest first'],
  ['size', 'Largest file'], ['-size', 'Smallest file'],
  ['gpu', 'Most GPU memory'], ['-gpu', 'Least GPU memory'],
];

/**
 * Reads an address's query. What makes no sense takes its default.
 * @param {URLSearchParams} query
 * @returns {Search}
 */
export const searchIn = query => ({
  query: query.get('query') ?? '',
  tags: [...new Set(query.getAll('tag').filter(Boolean))],
  sort: orders.find(([sort]) => sort === query.get('sort'))?.[0] ?? '',
  removed: query.get('removed') === 'true',
  page: Number(/^[1-9]\d{0,6}$/.exec(query.get('page') ?? '')?.[0] ?? 1),
});

/** @param {Search} search */
export function addressOf({ query, tags, sort, removed, page }) {
  const pairs = [
    ['query', query],
    ...tags.map(tag => ['tag', tag]),
    ['sort', sort],
    ['removed', removed ? 'true' : ''],
    ['page', page > 1 ? `${page}` : ''],
  ];
  const text = new URLSearchParams(pairs.filter(([, value]) => value)).toString();
  return `${href('')}${text && '?'}${text}`;
}

/**
 * Pairs the manifests of a listing's page with who published each, and when.
 * @param {{manifests: import('./types.js').Manifest[], publications: import('./types.js').Publication[]}} page
 * @returns {Published[]}
 */
export const publishedIn = ({ manifests, publications }) => manifests.map((manifest, i) => ({ ...publications[i], manifest }));

/**
 * Returns a search's page. The service's own pages are short when manifests are large, so it reads on until this one is full.
 * @param {Search} search
 * @param {AbortSignal} signal
 * @param {number} [size]
 */
export async function find({ query, tags, sort, removed, page }, signal, size = pageSize) {
  const request = { query, tags, countTags, sort: sort.replace('-', ''), reverse: sort.startsWith('-'), deleted: removed };
  /** @type {Found} */
  const found = { assets: [], total: 0, tags: [], problems: [] };
  let pageToken = '';
  let wanted = size;
  do {
    const answer = await get('/v1/assets', { query: { ...request, offset: (page - 1) * size, pageSize: wanted, pageToken }, signal });
    found.assets.push(...publishedIn(answer));
    for (const { message } of answer.problems) found.problems.push(message);
    found.total = answer.total;
    found.tags = answer.tags;
    pageToken = answer.nextPageToken;
    wanted = size - found.assets.length - found.problems.length;
  } while (pageToken && wanted > 0);
  return found;
}

/** @returns {Promise<TagCount[]>} */
export const libraryTags = async () => (await get('/v1/assets', { query: { pageSize: 1, countTags } })).tags;
