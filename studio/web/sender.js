// Sends a source. A large one, or one that has broken off, goes by the tus protocol, and so goes on from its last byte.
// The service knows the bytes by their hash, so the page has nothing to remember across a reload.
import { ApiError, assetPath, get, transmit } from './api.js';
import { sha256 } from './sha256.js';

/** @typedef {import('./types.js').Job} Job */

/**
 * @typedef {object} Options
 * @property {import('./api.js').Query} query
 * @property {string} key
 * @property {AbortSignal} signal
 * @property {(done: number, obstacle?: ApiError) => void} progress Takes the share that is sent, and what the rest waits for.
 */

/** The most that is first tried as one request, which is quicker but cannot resume. */
const smallSource = 4 << 20;
/** What each request carries once a long one has left nothing, as behind a proxy that passes on only whole ones. */
const shortRequest = 4 << 20;
/** In milliseconds. An upload that has begun is given up only once it has got no further for `patience`. */
const [firstPause, longestPause, patience] = [250, 4000, 10 * 60_000];

const tus = { 'Tus-Resumable': '1.0.0' };

/**
 * Returns the job of a form, which may have a `source` and a `recipe`.
 * @param {string} id
 * @param {FormData} form
 * @param {Options} options
 * @returns {Promise<Job>}
 */
export async function upload(id, form, options) {
  const sending = new Sending(id, form, options);
  for (;;) {
    try {
      return await sending.try();
    } catch (error) {
      await sending.recover(error);
    }
  }
}

class Sending {
  hash = '';
  offset = 0;
  done = 0;
  /** The bytes of a request, at most. */
  longest = Infinity;
  /** Whether any byte has left, and whether the last request of bytes broke off. */
  begun = false;
  lost = false;
  pause = firstPause;
  /** When the failures since the last advance began, or 0. */
  downSince = 0;

  /**
   * @param {string} id
   * @param {FormData} form
   * @param {Options} options
   */
  constructor(id, form, options) {
    this.id = id;
    this.form = form;
    this.options = options;
    this.source = /** @type {File | null} */ (form.get('source'));
    this.resumes = (this.source?.size ?? 0) > smallSource;
  }

  /** @returns {Promise<Job>} */
  async try() {
    if (this.source && this.resumes) return this.resume(this.source);
    const { query, key, signal } = this.options;
    const answer = await transmit('PUT', assetPath(this.id, 'source'), {
      query,
      headers: { 'Idempotency-Key': key },
      body: this.form,
      signal,
      progress: (sent, size) => this.report(sent / size),
    });
    return JSON.parse(answer.responseText);
  }

  /**
   * Asks how much of the source the service has, and sends the rest.
   * @param {File} source
   * @returns {Promise<Job>}
   */
  async resume(source) {
    const { query, key, signal } = this.options;
    this.hash ||= await sha256(source, signal);
    const recipe = this.form.get('recipe');
    let answer = await transmit('POST', '/v1/uploads', {
      query: { ...query, id: this.id, filename: source.name, sha256: this.hash },
      headers: {
        ...tus,
        'Upload-Length': String(source.size),
        'Idempotency-Key': key,
        ...(recipe ? { 'Content-Type': 'application/yaml' } : {}),
      },
      body: recipe,
      signal,
    });
    const path = new URL(answer.getResponseHeader('Location') ?? '', answer.responseURL).pathname;
    for (;;) {
      const job = answer.getResponseHeader('Voxkiln-Job');
      this.reach(Number(answer.getResponseHeader('Upload-Offset')), source.size);
      if (job) return get(`/v1/jobs/${job}`, { signal });
      answer = await this.extend(path, source);
    }
  }

  /**
   * @param {string} path
   * @param {File} source
   */
  async extend(path, source) {
    const { offset } = this;
    const more = source.slice(offset, Math.min(source.size, offset + this.longest));
    try {
      return await transmit('PATCH', path, {
        headers: { ...tus, 'Upload-Offset': String(offset), 'Content-Type': 'application/offset+octet-stream' },
        // A file that has changed cannot be read, which a request would not tell from a dropped connection.
        body: this.longest === shortRequest ? await more.arrayBuffer() : more,
        signal: this.options.signal,
        progress: sent => this.report((offset + sent) / source.size),
      });
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      const isTooLong = error.status === 413 && more.size > shortRequest; // The service has accepted the size, so this is a proxy.
      const canGoOn = isTooLong || error.status === 404 || error.reason === 'ASK_OFFSET';
      this.lost = error.status !== 429;
      throw canGoOn ? new ApiError(0) : error;
    }
  }

  /**
   * Notes where the service says that the upload is.
   * @param {number} offset
   * @param {number} size
   */
  reach(offset, size) {
    if (offset !== this.offset) Object.assign(this, { offset, downSince: 0, pause: firstPause });
    else if (this.lost) this.longest = shortRequest;
    this.lost = false;
    this.report(offset / size);
  }

  /** @param {number} done */
  report(done) {
    this.begun = true;
    this.done = done;
    this.options.progress(done);
  }

  /**
   * Waits if another try may succeed, and otherwise throws the error again.
   * @param {unknown} error
   */
  async recover(error) {
    const { signal } = this.options;
    if (error instanceof DOMException && ['NotReadableError', 'NotFoundError'].includes(error.name)) {
      throw new Error('the file has changed or gone since it was chosen: choose it again');
    }
    if (signal.aborted || !(error instanceof ApiError)) throw error;
    if (error.status === 429) {
      Object.assign(this, { downSince: 0, pause: 1000 }); // Asking this often keeps the upload's turn.
    } else {
      this.downSince ||= Date.now();
      if (!this.begun || ![0, 408, 502, 503, 504].includes(error.status) || Date.now() - this.downSince > patience) throw error;
      this.resumes = true;
    }
    this.options.progress(this.done, error);
    await new Promise(resolve => setTimeout(resolve, this.pause));
    this.pause = Math.min(2 * this.pause, longestPause);
  }
}
