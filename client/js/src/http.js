import { LoadError, NetworkError } from './errors.js';
import { pause } from './signals.js';

const firstPause = 250;
const longestPause = 30_000;

/**
 * @typedef {object} Get
 * @property {URL} url
 * @property {RequestInit} init
 * @property {AbortSignal} [signal]
 * @property {(offset: number) => (chunk: Uint8Array) => void} start Begins a body at some byte, and returns what takes it. That may throw to stop it.
 * @property {() => number} [held] Gives the bytes that earlier attempts took, of a file that never changes. The next asks only for the rest.
 * @property {boolean} [redirects] The cache may hold a redirect to a URL that has since expired.
 * @property {boolean} [hidesAbsence] The host may answer 403 for a missing file, as a bucket does.
 */

/**
 * Streams a body, and tries again after a NetworkError. The count of failures starts afresh whenever more has come than before.
 * A request that may have been redirected gets one more attempt first, past the cache. That is after a NetworkError too,
 * as which a browser reports a refusal without CORS headers.
 * @param {Get} request
 * @param {{retries: number, stallTime: number}} patience
 */
export async function get(request, { retries, stallTime }) {
  for (let failures = 0, furthest = 0; ; failures++) {
    try {
      return await attempt(request, stallTime);
    } catch (error) {
      if (request.redirects && request.init.cache !== 'reload' && mayBeExpiry(error)) {
        return get({ ...request, init: { ...request.init, cache: 'reload' } }, { retries: retries - failures, stallTime });
      }
      const held = request.held?.() ?? 0;
      if (held > furthest) [failures, furthest] = [0, held];
      if (!(error instanceof NetworkError) || failures >= retries) throw error;
      // Chance keeps the players of one outage from all coming back at once.
      await pause(Math.min(error.retryAfter ?? firstPause * 2 ** failures * (0.5 + Math.random()), longestPause), request.signal);
    }
  }
}

/**
 * Tells whether an error could come of a signed URL's end. A host that is busy, and a damaged file, could not.
 * @param {unknown} error
 */
function mayBeExpiry(error) {
  if (error instanceof NetworkError) return error.status === undefined;
  return error instanceof LoadError && ['DENIED', 'MALFORMED', 'NOT_FOUND'].includes(error.reason);
}

/** @type {(request: Get, stallTime: number) => Promise<void>} */
async function attempt({ url, init, signal, start, held, hidesAbsence }, stallTime) {
  signal?.throwIfAborted();
  const connection = new AbortController();
  const hangUp = () => connection.abort();
  signal?.addEventListener('abort', hangUp);

  /** @type {<T>(step: Promise<T>) => Promise<T>} */
  const patiently = async step => {
    const timer = setTimeout(hangUp, stallTime);
    try {
      return await step;
    } catch (cause) {
      signal?.throwIfAborted();
      const what = connection.signal.aborted ? `sent nothing for ${stallTime / 1000} s` : 'could not be reached, or broke off';
      throw new NetworkError(`${url.origin} ${what}: check the connection, and that the host allows this page's origin`, { cause });
    } finally {
      clearTimeout(timer);
    }
  };

  try {
    const offset = held?.() ?? 0;
    const headers = { ...init.headers, ...(offset > 0 && { Range: `bytes=${offset}-` }) };
    const response = await patiently(fetch(url, { ...init, headers, signal: connection.signal }));
    const resumed = offset > 0 && response.status === 206; // A host that takes no range sends it all again.
    if ((response.status !== 200 && !resumed) || !response.body) throw failureOf(response, url, hidesAbsence);
    const reader = response.body.getReader();
    const take = start(resumed ? offset : 0);
    for (let part; !(part = await patiently(reader.read())).done; ) take(part.value);
  } finally {
    signal?.removeEventListener('abort', hangUp);
    hangUp();
  }
}

/** @type {(response: Response, url: URL, hidesAbsence?: boolean) => LoadError} */
function failureOf({ status, headers }, url, hidesAbsence) {
  const answered = `${url.origin}${url.pathname} answered ${status}`;
  const absent = status === 404 || status === 410 || (status === 403 && hidesAbsence);
  if (absent) return new LoadError('NOT_FOUND', `${answered}: check that the file is on the host, with 'voxkiln verify' or by fetching the tree again`);
  if (status === 401 || status === 403) return new LoadError('DENIED', `${answered}: give the loader a token, or make the assets public`);
  if (status < 500 && status !== 408 && status !== 429) return new LoadError('MALFORMED', `${answered}: check the loader's address`);
  const seconds = Number(headers.get('Retry-After'));
  return new NetworkError(`${answered}: try again later`, { status, retryAfter: seconds > 0 ? 1000 * seconds : undefined });
}
