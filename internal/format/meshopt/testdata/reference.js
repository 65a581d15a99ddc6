// Runs meshoptimizer's own codec, from npm, on a JSON list of jobs from standard input.
// A job with a source is encoded first. Prints each stream with what it decodes to.
import { readFileSync } from 'node:fs';
import { MeshoptDecoder as decoder, MeshoptEncoder as encoder } from 'meshoptimizer';

await Promise.all([encoder.ready, decoder.ready]);

const bytes = text => new Uint8Array(Buffer.from(text, 'base64'));
const text = data => Buffer.from(data).toString('base64');
const filters = { OCTAHEDRAL: 'encodeFilterOct', QUATERNION: 'encodeFilterQuat', EXPONENTIAL: 'encodeFilterExp', COLOR: 'encodeFilterColor' };

function encode({ Source, Count, ByteStride, Mode, Filter, Bits, Level, Version }) {
  let data = bytes(Source);
  if (Mode !== 'ATTRIBUTES') return encoder.encodeGltfBuffer(data, Count, ByteStride, Mode);
  if (Filter) data = encoder[filters[Filter]](new Float32Array(data.buffer), Count, ByteStride, Bits);
  return encoder.encodeVertexBufferLevel(data, Count, ByteStride, Level, Version);
}

process.stdout.write(JSON.stringify(JSON.parse(readFileSync(0, 'utf8')).map(job => {
  const stream = job.Source ? encode(job) : bytes(job.Stream);
  const decoded = new Uint8Array(job.Count * job.ByteStride);
  decoder.decodeGltfBuffer(decoded, job.Count, job.ByteStride, stream, job.Mode, job.Filter || 'NONE');
  return { Stream: text(stream), Decoded: text(decoded) };
})));
