import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { treePath } from '../src/host.js';

export const testdata = new URL('../../testdata/', import.meta.url);
export const readJSON = name => JSON.parse(readFileSync(new URL(name, testdata), 'utf8'));
export const hashOf = bytes => createHash('sha256').update(bytes).digest('hex');

// Starts a file host for one test. A file is its bytes, or a function that answers as a faulty host would.
export async function fileHost(t) {
  const files = new Map();
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request);
    const file = files.get(request.url.slice(1));
    if (typeof file === 'function') file(response);
    else response.writeHead(file === undefined ? 404 : 200).end(file);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => (server.close(), server.closeAllConnections());
  t.after(close);

  const publish = async manifest => files.set(await treePath(manifest.asset), JSON.stringify(manifest));
  return {
    tree: `http://127.0.0.1:${server.address().port}`,
    files, requests, close, publish,
    // The sizes of the bodies that were requested, in order.
    bodies: () => requests.filter(request => request.url.includes('artifacts/')).map(request => sizes.get(request.url.slice(-64))),
    // Publishes an asset with a level of detail of each size. Equal sizes are one file.
    async add(asset, ...levels) {
      const artifacts = levels.map((sizeBytes, lod) => {
        const sha256 = hashOf(body(sizeBytes));
        sizes.set(sha256, sizeBytes);
        files.set(pathOf(sizeBytes), body(sizeBytes));
        return { name: 'model.glb', kind: 'mesh', lod, sizeBytes, sha256, triangles: 10, gpuBytes: sizeBytes };
      });
      await publish({ formatVersion: 1, asset, artifacts });
    },
  };
}

const sizes = new Map();
export const body = size => Buffer.alloc(size, 'glTF');
export const pathOf = size => `artifacts/${hashOf(body(size))}`;
