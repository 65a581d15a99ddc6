// SHA-256 (FIPS 180-4). Browsers give crypto.subtle only to secure contexts, which a game on a LAN address is not.

/** @type {number[]} */
const primes = [];
for (let n = 2; primes.length < 64; n++) if (primes.every(p => n % p !== 0)) primes.push(n);
/** @param {number} root */
const fraction = root => (root % 1) * 2 ** 32;
const initial = Int32Array.from(primes.slice(0, 8), p => fraction(Math.sqrt(p)));
const rounds = Int32Array.from(primes, p => fraction(Math.cbrt(p)));

/** The bytes that are hashed before the page gets to draw again. */
const sliceBytes = 1 << 20;

/**
 * Returns the hash in lower-case hexadecimal.
 * @param {Uint8Array<ArrayBuffer>} bytes
 */
export async function sha256(bytes) {
  const subtle = globalThis.crypto?.subtle;
  const words = subtle ? wordsOf(await subtle.digest('SHA-256', bytes)) : await digest(bytes);
  return Array.from(words, word => (word >>> 0).toString(16).padStart(8, '0')).join('');
}

/** @param {ArrayBuffer} hash */
const wordsOf = hash => Int32Array.from(initial, (_, i) => new DataView(hash).getInt32(4 * i));

/** @param {Uint8Array} bytes */
async function digest(bytes) {
  const state = initial.slice();
  const whole = bytes.length - (bytes.length % 64);
  for (let at = 0; at < whole; at += sliceBytes) {
    if (at > 0) await new Promise(resolve => setTimeout(resolve));
    compress(state, new DataView(bytes.buffer, bytes.byteOffset + at, Math.min(sliceBytes, whole - at)));
  }
  const tail = new Uint8Array(bytes.length - whole < 56 ? 64 : 128);
  tail.set([...bytes.subarray(whole), 0x80]);
  const view = new DataView(tail.buffer);
  view.setBigUint64(tail.length - 8, BigInt(bytes.length) * 8n);
  compress(state, view);
  return state;
}

/** @type {(word: number, bits: number) => number} */
const turn = (word, bits) => (word >>> bits) | (word << (32 - bits));

/** @type {(state: Int32Array, blocks: DataView) => void} */
function compress(state, blocks) {
  const w = new Int32Array(64);
  for (let at = 0; at < blocks.byteLength; at += 64) {
    for (let i = 0; i < 16; i++) w[i] = blocks.getInt32(at + 4 * i);
    for (let i = 16; i < 64; i++) {
      const x = w[i - 15], y = w[i - 2];
      w[i] = w[i - 16] + (turn(x, 7) ^ turn(x, 18) ^ (x >>> 3)) + w[i - 7] + (turn(y, 17) ^ turn(y, 19) ^ (y >>> 10));
    }
    let a = state[0], b = state[1], c = state[2], d = state[3], e = state[4], f = state[5], g = state[6], h = state[7];
    for (let i = 0; i < 64; i++) {
      const first = (h + (turn(e, 6) ^ turn(e, 11) ^ turn(e, 25)) + ((e & f) ^ (~e & g)) + rounds[i] + w[i]) | 0;
      const second = ((turn(a, 2) ^ turn(a, 13) ^ turn(a, 22)) + ((a & b) ^ (a & c) ^ (b & c))) | 0;
      h = g; g = f; f = e; e = (d + first) | 0;
      d = c; c = b; b = a; a = (first + second) | 0;
    }
    state[0] += a; state[1] += b; state[2] += c; state[3] += d;
    state[4] += e; state[5] += f; state[6] += g; state[7] += h;
  }
}
