import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import test from 'node:test';
import { sha256 } from '../src/sha256.js';
import { hashOf } from './host.js';

test('without crypto.subtle, every padding and slicing gives the right hash', async () => {
  Object.defineProperty(globalThis, 'crypto', { value: {} });
  for (const size of [...Array(130).keys(), 2 ** 20, 2 ** 21 + 77]) {
    const bytes = randomBytes(size + 3).subarray(3);
    assert.equal(await sha256(bytes), hashOf(bytes), `${size} bytes`);
  }
});
