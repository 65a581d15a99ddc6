// Calls the service. Everything goes through fetch, as <img> and EventSource cannot send a token.
import { refused, token } from './session.js';

/** @typedef {Record<string, string | number | boolean | (string | number)[] | undefined>} Query */
/** @typedef {{method?: string, query?: Query, body?: unknown, signal?: AbortSignal, secret?: string}} Options */

/** A refusal by the service. Its status is 0 when there was no answer. */
export class ApiError extends Error {
  /**
   * @param {number} status
   * @param {string} [body]
   */
  constructor(status, body = '') {
    const { message, details = [] } = errorIn(body);
    super(status ? message ?? `the server answered with status ${status}` : 'the server cannot be reached: check your connection');
    this.status = status;
    this.reason = details.find(detail => detail.reason)?.reason;
  }

  /** Whether the same call may succeed later. */
  get passing() {
    return this.status === 0 || this.status === 429 || this.status >= 500;
  }
}

/**
 * @param {string} body
 * @returns {{message?: string, details?: {reason?: string}[]}}
 */
function errorIn(body) {
  try {
    return JSON.parse(body) ?? {};
  } catch {
    return {}; // A proxy's page, most likely.
  }
}

/**
 * Returns the path of one of an asset's routes. The id is in the query, as a path cannot hold "." or "..".
 * @param {string} id
 * @param {string} route
 */
export const assetPath = (id, route) => `/v1/assets/-/${route}?${new URLSearchParams({ id })}`;

/**
 * @param {string} path
 * @param {Query} query A list repeats its name, and an empty value is left out.
 */
function address(path, query) {
  const url = new URL(path, location.href);
  for (const [name, values] of Object.entries(query)) {
    for (const value of [values].flat()) if (value !== undefined && value !== '') url.searchParams.append(name, String(value));
  }
  return url;
}

/**
 * @param {string} path
 * @param {Options} options
 */
export async function request(path, { method, query = {}, body, signal, secret }) {
  const bearer = secret ?? token();
  const headers = new Headers(bearer ? { Authorization: `Bearer ${bearer}` } : {});
  const isForm = body instanceof FormData;
  if (body && !isForm) headers.set('Content-Type', 'application/json');
  const sent = isForm ? body : JSON.stringify(body);
  const response = await fetch(address(path, query), { method, headers, signal, body: sent }).catch(error => {
    throw signal?.aborted ? error : new ApiError(0);
  });
  if (response.ok) return response;
  if (response.status === 401 && !secret) refused(bearer);
  throw new ApiError(response.status, await response.text());
}

/**
 * @param {string} path
 * @param {Options} [options]
 */
export const get = async (path, options = {}) => (await request(path, options)).json();

/**
 * @param {string} path
 * @param {Options} [options]
 */
export const post = (path, options = {}) => get(path, { ...options, method: 'POST' });

/** Returns an idempotency key. `randomUUID` is missing from pages that are served without TLS. */
export const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join('-');

/**
 * Reads a page of a listing. The service's own pages may be short, so it reads on until this one is full.
 * @param {string} path
 * @param {string} field The response's list.
 * @param {number} size
 * @param {string} next The page's token.
 * @param {Options} options
 * @param {(item: never) => boolean} [keep]
 */
export async function list(path, field, size, next, options, keep = () => true) {
  const items = [];
  /** @type {string[]} */
  const problems = [];
  do {
    const page = await get(path, { ...options, query: { ...options.query, pageSize: Math.min(500, size - items.length), pageToken: next } });
    items.push(...page[field].filter(keep));
    for (const problem of page.problems ?? []) problems.push(problem.message);
    next = page.nextPageToken;
  } while (next && items.length < size);
  return { items, next, problems };
}

/**
 * @param {string} sha256
 * @param {AbortSignal} [signal]
 */
export const artifact = async (sha256, signal) => (await request(`/v1/artifacts/${sha256}`, { signal })).blob();

/**
 * Returns an address for a stored PNG, which lasts until the signal aborts.
 * @param {string} sha256
 * @param {AbortSignal} signal
 */
export async function imageUrl(sha256, signal) {
  const url = URL.createObjectURL(new Blob([await artifact(sha256, signal)], { type: 'image/png' }));
  // An image that has begun to load still needs it for a moment.
  signal.addEventListener('abort', () => setTimeout(() => URL.revokeObjectURL(url), 5000));
  return url;
}

/** A body that has not moved for this many milliseconds is taken to have lost its connection. */
const stallTime = 45_000;

/**
 * @typedef {object} Transmission
 * @property {Query} [query]
 * @property {Record<string, string>} headers
 * @property {XMLHttpRequestBodyInit | null} body
 * @property {AbortSignal} signal
 * @property {(sent: number, size: number) => void} [progress]
 */

/**
 * Sends a body, by XMLHttpRequest because fetch does not report an upload's progress.
 * @param {string} method
 * @param {string} path
 * @param {Transmission} options
 * @returns {Promise<XMLHttpRequest>}
 */
export function transmit(method, path, { query = {}, headers, body, signal, progress }) {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const xhr = new XMLHttpRequest();
    const abort = () => xhr.abort();
    let stall = 0;
    xhr.open(method, address(path, query));
    for (const [name, value] of Object.entries(headers)) xhr.setRequestHeader(name, value);
    const bearer = token();
    if (bearer) xhr.setRequestHeader('Authorization', `Bearer ${bearer}`);
    xhr.upload.onprogress = ({ loaded, total }) => {
      clearTimeout(stall);
      if (loaded < total) stall = window.setTimeout(abort, stallTime);
      progress?.(loaded, total);
    };
    xhr.onloadend = () => {
      clearTimeout(stall);
      signal.removeEventListener('abort', abort);
      if (xhr.status === 401) refused(bearer);
      if (xhr.status >= 200 && xhr.status < 300) resolve(xhr);
      else reject(new ApiError(xhr.status, xhr.responseText));
    };
    signal.addEventListener('abort', abort);
    xhr.send(body);
  });
}
