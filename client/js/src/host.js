/** @import { Get } from './http.js' */
/** @import { LoaderOptions } from './loader.js' */
/** @import { Manifest, Mesh } from './schema.js' */
import { IntegrityError, LoadError } from './errors.js';
import { get } from './http.js';
import { sha256 } from './sha256.js';

const mostManifestBytes = 16e6;

/** @param {string | URL} address */
function folder(address) {
  const base = globalThis.document?.baseURI ?? globalThis.location?.href;
  let url;
  try {
    url = new URL(address, base);
  } catch {
    throw new TypeError(`the address ${JSON.stringify(address)} is not a URL: give one such as http://127.0.0.1:7420`);
  }
  // A packaged game may have a scheme of its own.
  if (!/^https?:$/.test(url.protocol) && !base?.startsWith(url.protocol)) {
    throw new TypeError(`the address ${JSON.stringify(address)} is not of the web: start it with http:// or https://`);
  }
  if (!url.pathname.endsWith('/')) url.pathname += '/';
  return url;
}

/**
 * Returns where `voxkiln fetch --tree` puts a manifest.
 * @param {string} asset
 */
export async function treePath(asset) {
  const words = (asset.match(/[A-Za-z0-9]+/g) ?? ['asset']).join('-').toLowerCase().slice(0, 40);
  return `manifests/${words}-${(await sha256(new TextEncoder().encode(asset))).slice(0, 32)}.json`;
}

/** Reads manifests and verified artifacts from a service, or from a tree on a file host. */
export class Host {
  #root;
  #isTree;
  #artifacts;
  #patience;
  /** @type {Record<string, string>} */
  #headers;
  /** The hashes that came wrong, and that the browser's cache may therefore hold wrong for a year. */
  #damaged = new Set();

  /**
   * @param {LoaderOptions} options
   * @param {{retries: number, stallTime: number}} patience
   */
  constructor({ server, tree, artifacts, token }, patience) {
    const root = server ?? tree;
    if (root === undefined || (server !== undefined && tree !== undefined)) {
      throw new TypeError("give the loader either server, a service's address, or tree, that of a folder from 'voxkiln fetch --tree'");
    }
    if (token && !/^[!-~]+$/.test(token)) throw new TypeError('the token holds a space, a line break or a character outside ASCII: copy it again');
    this.#root = folder(root);
    if (server !== undefined) this.#root.pathname = this.#root.pathname.replace(/^\/v1\/$/, '/');
    this.#isTree = tree !== undefined;
    this.#artifacts = artifacts === undefined ? undefined : folder(artifacts);
    this.#headers = token ? { Authorization: `Bearer ${token}` } : {};
    this.#patience = patience;
  }

  /** @param {string} asset */
  async #manifestPath(asset) {
    if (this.#isTree) return treePath(asset);
    // A URL cannot have these two as a segment, however they are escaped.
    return asset === '.' || asset === '..' ? `v1/assets/-/manifest?id=${asset}` : `v1/assets/${encodeURIComponent(asset)}/manifest`;
  }

  /**
   * @param {string} asset
   * @param {AbortSignal} [signal]
   * @returns {Promise<Manifest | undefined>} Nothing, for an asset that is not published.
   */
  async manifest(asset, signal) {
    const url = new URL(await this.#manifestPath(asset), this.#root);
    const malformed = (/** @type {string} */ what) => new LoadError('MALFORMED', `${url.origin}${url.pathname} ${what}: check the loader's address, and that the asset is there`);
    let text = '';
    const start = () => {
      const decoder = new TextDecoder();
      let size = 0;
      text = '';
      return (/** @type {Uint8Array} */ chunk) => {
        if ((size += chunk.length) > mostManifestBytes) throw malformed(`is over ${mostManifestBytes / 1e6} MB, which no manifest is`);
        text += decoder.decode(chunk, { stream: true });
      };
    };
    try {
      await get({ url, init: { headers: this.#headers, cache: 'no-cache' }, signal, start, hidesAbsence: this.#isTree }, this.#patience);
    } catch (error) {
      if (error instanceof LoadError && error.reason === 'NOT_FOUND') return undefined;
      throw error;
    }
    // A single-page site answers every unknown path with its index.
    if (this.#isTree && text.trimStart().startsWith('<')) return undefined;
    let manifest;
    try {
      manifest = JSON.parse(text);
    } catch {
      throw malformed('is not JSON');
    }
    if (manifest?.asset !== asset) throw malformed(`is not the manifest of ${JSON.stringify(asset)}`);
    return manifest;
  }

  /**
   * @param {Mesh} mesh
   * @param {AbortSignal} signal
   * @param {(received: number) => void} report
   */
  async artifact({ name, sizeBytes, sha256: hash }, signal, report) {
    signal.throwIfAborted();
    const url = this.#artifacts ? new URL(hash, this.#artifacts) : new URL(this.#isTree ? `artifacts/${hash}` : `v1/artifacts/${hash}?redirect=true`, this.#root);
    /** @type {RequestInit} */
    const init = { headers: this.#artifacts ? {} : this.#headers, cache: this.#damaged.delete(hash) ? 'reload' : 'default' };
    const damaged = (/** @type {string} */ what) => {
      this.#damaged.add(hash);
      return new IntegrityError(`${name} ${what}: check the host's copy, with 'voxkiln verify' or by fetching the tree again`);
    };
    const bytes = new Uint8Array(sizeBytes);
    let received = 0;
    let resumed = false;
    const start = (/** @type {number} */ offset) => {
      received = offset;
      resumed = offset > 0;
      return (/** @type {Uint8Array} */ chunk) => {
        if (received + chunk.length > sizeBytes) throw damaged(`is longer than the ${sizeBytes} bytes that its manifest gives`);
        bytes.set(chunk, received);
        report((received += chunk.length));
      };
    };
    const download = async (/** @type {Partial<Get>} */ how) => {
      await get({ url, init, signal, start, redirects: !this.#isTree && !this.#artifacts, ...how }, this.#patience);
      if (received < sizeBytes) throw damaged(`has ${received} bytes, but its manifest gives ${sizeBytes}`);
      const found = await sha256(bytes);
      if (found !== hash) throw damaged(`has the SHA-256 ${found}, but its manifest gives ${hash}`);
    };
    try {
      await download({ held: () => Math.min(received, sizeBytes - 1) });
    } catch (error) {
      // A host that stores its files compressed counts a range in other bytes.
      const wrongRange = error instanceof LoadError && (resumed || (received > 0 && error.reason === 'MALFORMED'));
      if (!wrongRange) throw error;
      await download({ init: { ...init, cache: 'reload' } });
    }
    return bytes.buffer;
  }
}
