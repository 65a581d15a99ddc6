// SHA-256, as in FIPS 180-4. The browser's own takes a file only whole, and is missing from pages that are served without TLS.

const primes = Array.from({ length: 310 }, (_, i) => i + 2).filter((n, _, all) => all.every(d => d >= n || n % d));
/** The first 32 bits after the point. */
const fraction = (/** @type {number} */ x) => (x % 1) * 2 ** 32;
const firstState = Int32Array.from(primes.slice(0, 8), prime => fraction(Math.sqrt(prime)));
const roundConstants = Int32Array.from(primes, prime => fraction(Math.cbrt(prime)));

const blockBytes = 64;
const rotate = (/** @type {number} */ x, /** @type {number} */ bits) => (x >>> bits) | (x << (32 - bits));

/**
 * Mixes whole blocks into a state (section 6.2.2).
 * @param {Int32Array} state
 * @param {DataView} blocks
 */
function compress(state, blocks) {
  const w = new Int32Array(64);
  for (let at = 0; at < blocks.byteLength; at += blockBytes) {
    for (let t = 0; t < 16; t++) w[t] = blocks.getInt32(at + 4 * t);
    for (let t = 16; t < 64; t++) {
      const x = w[t - 15], y = w[t - 2];
      w[t] = w[t - 16] + (rotate(x, 7) ^ rotate(x, 18) ^ (x >>> 3)) + w[t - 7] + (rotate(y, 17) ^ rotate(y, 19) ^ (y >>> 10));
    }
    let a = state[0], b = state[1], c = state[2], d = state[3], e = state[4], f = state[5], g = state[6], h = state[7];
    for (let t = 0; t < 64; t++) {
      const t1 = (h + (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) + ((e & f) ^ (~e & g)) + roundConstants[t] + w[t]) | 0;
      const t2 = ((rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) + ((a & b) ^ (a & c) ^ (b & c))) | 0;
      h = g;
      g = f;
      f = e;
      e = (d + t1) | 0;
      d = c;
      c = b;
      b = a;
      a = (t1 + t2) | 0;
    }
    const mixed = [a, b, c, d, e, f, g, h];
    for (let i = 0; i < 8; i++) state[i] += mixed[i];
  }
}

/**
 * Returns a file's hash in hexadecimal. It reads a little at a time, so the page stays alive.
 * @param {Blob} file
 * @param {AbortSignal} signal
 */
export async function sha256(file, signal) {
  const padding = new DataView(new ArrayBuffer(blockBytes + 8 - ((file.size + 8) % blockBytes)));
  padding.setUint8(0, 0x80);
  padding.setBigUint64(padding.byteLength - 8, BigInt(file.size) * 8n);
  const padded = new Blob([file, padding]);
  const state = firstState.slice();
  const step = 4 << 20;
  for (let at = 0; at < padded.size; at += step) {
    signal.throwIfAborted();
    compress(state, new DataView(await padded.slice(at, at + step).arrayBuffer()));
  }
  return Array.from(state, word => (word >>> 0).toString(16).padStart(8, '0')).join('');
}
