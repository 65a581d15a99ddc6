// Writes a zip with no compression. It refers to the files, so they are never all in memory.

/** @typedef {{path: string, file: File}} Entry */

const crcTable = Uint32Array.from({ length: 256 }, (_, crc) => {
  for (let bit = 0; bit < 8; bit++) crc = crc & 1 ? 0xedb88320 ^ (crc >>> 1) : crc >>> 1;
  return crc;
});

/**
 * @param {Blob} file
 * @param {AbortSignal} signal
 */
async function crc32(file, signal) {
  const step = 4 << 20;
  let crc = -1;
  for (let at = 0; at < file.size; at += step) {
    signal.throwIfAborted();
    const chunk = new Uint8Array(await file.slice(at, at + step).arrayBuffer());
    for (let i = 0; i < chunk.length; i++) crc = crcTable[(crc ^ chunk[i]) & 255] ^ (crc >>> 8);
  }
  return ~crc;
}

const u16 = (/** @type {number} */ n) => [n & 255, (n >>> 8) & 255];
const u32 = (/** @type {number} */ n) => [...u16(n), ...u16(n >>> 16)];

/**
 * Equal entries give equal bytes, so the service can reuse an earlier result.
 * @param {Entry[]} entries
 * @param {AbortSignal} signal
 */
export async function zip(entries, signal) {
  const [version, utf8Names, stored, midnight, firstDay] = [20, 0x800, 0, 0, 0x21];
  const body = [], directory = [];
  let offset = 0;
  for (const { path, file } of entries) {
    const name = new TextEncoder().encode(path);
    const shared = [
      ...[version, utf8Names, stored, midnight, firstDay].flatMap(u16),
      ...[await crc32(file, signal), file.size, file.size].flatMap(u32), ...u16(name.length), ...u16(0),
    ];
    const header = Uint8Array.of(...u32(0x04034b50), ...shared, ...name);
    const noCommentDiskOrAttributes = new Uint8Array(10);
    body.push(header, file);
    directory.push(Uint8Array.of(...u32(0x02014b50), ...u16(version), ...shared, ...noCommentDiskOrAttributes, ...u32(offset), ...name));
    offset += header.length + file.size;
    if (offset >= 2 ** 32 || entries.length >= 2 ** 16) throw new Error('the model and its side files are too large for one upload');
  }
  const index = new Blob(directory);
  const end = Uint8Array.of(...u32(0x06054b50), ...u32(0), ...u16(entries.length), ...u16(entries.length), ...u32(index.size), ...u32(offset), ...u16(0));
  return new Blob([...body, index, end]);
}
