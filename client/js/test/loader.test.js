import assert from 'node:assert/strict';
import { once } from 'node:events';
import test from 'node:test';
import { gzipSync } from 'node:zlib';
import { treePath } from '../src/host.js';
import { IntegrityError, Loader, LoadError, NetworkError, TooDetailedError } from '../src/index.js';
import { body, fileHost, pathOf } from './host.js';

// Makes a file wait. It resolves with the response, once that is requested.
const held = (host, size) => new Promise(resolve => host.files.set(pathOf(size), resolve));

test('an asset over budget is refused before its body is requested, or steps down', async t => {
  const host = await fileHost(t);
  await host.add('giant', 2000);
  await host.add('tower', 3000, 900, 100);
  const loader = new Loader({ tree: host.tree, budget: { assetBytes: 1000 } });
  await assert.rejects(loader.load('giant'), TooDetailedError);
  await assert.rejects(loader.load('giant'), { reason: 'TOO_DETAILED', exceeded: 'assetBytes', figure: 2000, limit: 1000 });
  const { lod, data, manifest } = await loader.load('tower');
  assert.deepEqual([lod, Buffer.from(data), manifest.asset, host.bodies()], [1, body(900), 'tower', [900]]);
});

test('with allLevels a model holds its coarser files too, and they count', async t => {
  const host = await fileHost(t);
  await host.add('tower', 3000, 900, 100);
  const loader = new Loader({ tree: host.tree, allLevels: true, budget: { totalBytes: 3500 } });
  const { lod, data, companions, unload } = await loader.load({ asset: 'tower', count: 2 }, { companions: true });
  assert.deepEqual([lod, data.byteLength, companions.map(file => file.data.byteLength), host.bodies()], [1, 900, [100], [100, 900]]);
  assert.deepEqual([loader.totals.bytes, loader.totals.triangles], [1000, 20]);
  unload();
  assert.equal(loader.totals.bytes, 0);
});

test('files load once each, the smallest first and one at a time, with progress', async t => {
  const host = await fileHost(t);
  for (const [asset, size] of Object.entries({ large: 300_000, small: 100, twin: 100, medium: 2000 })) await host.add(asset, size);
  const progress = [], ended = [], begun = [];
  const outcomes = await new Loader({ tree: host.tree }).loadAll(['large', 'absent', 'small', { asset: 'twin', count: 3 }, 'medium'], {
    onProgress: p => (progress.push(p), begun.push([p.asset, host.bodies().length].join())),
    onOutcome: (_, index) => ended.push(index),
  });
  assert.deepEqual(outcomes.map(({ model, error }) => model?.data.byteLength ?? error.reason), [300_000, 'NOT_FOUND', 100, 100, 2000]);
  assert.deepEqual([host.bodies(), ended], [[100, 2000, 300_000], [1, 2, 3, 4, 0]]);
  assert.deepEqual([...new Set(begun)], ['small,1', 'twin,1', 'medium,2', 'large,3']);
  assert.deepEqual(progress.at(-1), { asset: 'large', loadedBytes: 302_100, totalBytes: 302_100 });
});

test('concurrency lets downloads overlap', async t => {
  const host = await fileHost(t);
  await Promise.all([host.add('a', 10), host.add('b', 20)]);
  const both = Promise.all([held(host, 10), held(host, 20)]);
  const loading = new Loader({ tree: host.tree, concurrency: 2 }).loadAll(['a', 'b']);
  (await both).forEach((response, i) => response.end(body(10 + 10 * i)));
  assert.deepEqual((await loading).map(outcome => outcome.model.data.byteLength), [10, 20]);
});

test('calls share one budget, and the last holder of a file frees it', async t => {
  const host = await fileHost(t);
  await Promise.all([host.add('a', 600), host.add('b', 700)]);
  const loader = new Loader({ tree: host.tree, budget: { totalBytes: 1000 } });
  const both = await Promise.allSettled([loader.load('a'), loader.load('b')]);
  const first = both.find(result => result.value).value;
  assert.equal(both.find(result => result.reason).reason.reason, 'OVER_TOTAL');
  const [second, other] = [await loader.load(first.asset), first.asset === 'a' ? 'b' : 'a'];
  first.unload();
  first.unload();
  await assert.rejects(loader.load(other), TooDetailedError);
  second.unload();
  assert.deepEqual(loader.totals, { bytes: 0, gpuBytes: 0, triangles: 0, drawCalls: 0 });
  await loader.load(other);
  assert.deepEqual(host.bodies().sort(), [600, 700]);
});

test('a body that outgrows its size is cut off', async t => {
  const host = await fileHost(t);
  await host.add('a', 1000);
  const requested = held(host, 1000);
  const refused = assert.rejects(new Loader({ tree: host.tree }).load('a'), { name: 'IntegrityError', message: /longer than the 1000 bytes/ });
  const response = await requested;
  response.write(body(1001)); // It never ends.
  await Promise.all([refused, once(response, 'close')]);
});

test('damage is an IntegrityError, holds no budget, and is not read from the cache again', async t => {
  const host = await fileHost(t);
  await host.add('a', 1000);
  const loader = new Loader({ tree: host.tree });
  const bomb = response => response.writeHead(200, { 'Content-Encoding': 'gzip' }).end(gzipSync(body(500_000)));
  for (const wrong of [body(999), Buffer.alloc(1000), bomb]) {
    host.files.set(pathOf(1000), wrong);
    await assert.rejects(loader.load('a'), IntegrityError);
  }
  assert.equal(loader.totals.bytes, 0);
  assert.deepEqual([host.bodies().length, host.requests.at(-1).headers['cache-control']], [3, 'no-cache']);
});

test('a network failure is tried again, and then is a NetworkError', async t => {
  const host = await fileHost(t);
  await host.add('a', 1000);
  const answers = [response => response.writeHead(503).end(), response => response.write(body(500), () => response.destroy()), response => response.end(body(1000))];
  host.files.set(pathOf(1000), response => answers.shift()(response));
  assert.deepEqual(Buffer.from((await new Loader({ tree: host.tree }).load('a')).data), body(1000));

  host.files.set(pathOf(1000), response => response.writeHead(500).end());
  await assert.rejects(new Loader({ tree: host.tree, retries: 1 }).load('a'), { name: 'NetworkError', status: 500 });
  assert.equal(host.bodies().length, 3 + 2);

  host.files.set(await treePath('a'), response => response.write('{'));
  await assert.rejects(new Loader({ tree: host.tree, retries: 0, stallTime: 50 }).load('a'), /sent nothing for 0.05 s/);
  host.files.set(await treePath('a'), response => response.destroy());
  await assert.rejects(new Loader({ tree: host.tree, retries: 0 }).check(['a']), NetworkError);
});

test('a broken download goes on from its last byte, or starts again where a range is refused or misread', async t => {
  const host = await fileHost(t);
  await host.add('a', 1000);
  const cut = (response, status, from, most) =>
    response.writeHead(status, { 'Content-Length': 1000 - from }).write(body(1000).subarray(from, from + most), () => setTimeout(() => response.destroy(), 30));
  const answers = {
    honoured: [(response, from) => cut(response, 206, from, 300), [0, 300, 600, 900]],
    ignored: [response => response.end(body(1000)), [0, 300]],
    refused: [response => response.writeHead(416).end(), [0, 300, 0]],
    misread: [response => response.writeHead(206).end(Buffer.alloc(700)), [0, 300, 0]],
  };
  for (const [name, [answer, offsets]] of Object.entries(answers)) {
    const asked = [];
    host.files.set(pathOf(1000), response => {
      const from = Number(/\d+/.exec(response.req.headers.range) ?? 0);
      if (asked.push(from) === 1) cut(response, 200, 0, 300);
      else if (from > 0) answer(response, from);
      else response.end(body(1000));
    });
    assert.deepEqual(Buffer.from((await new Loader({ tree: host.tree, retries: 1 }).load('a')).data), body(1000), name);
    assert.deepEqual(asked, offsets, name);
  }
});

test('an abort stops the download, starts no other, and frees the whole call', async t => {
  const host = await fileHost(t);
  await Promise.all([host.add('a', 10), host.add('b', 20), host.add('c', 30)]);
  const [loader, controller, requested] = [new Loader({ tree: host.tree }), new AbortController(), held(host, 20)];
  const aborted = assert.rejects(loader.loadAll(['a', 'b', 'c'], { signal: controller.signal }), { name: 'AbortError' });
  const closed = once(await requested, 'close');
  controller.abort();
  await Promise.all([aborted, closed]);
  await assert.rejects(loader.load('c', { signal: controller.signal }), { name: 'AbortError' });
  assert.equal(loader.totals.bytes, 0);
  await loader.load('a');
  assert.deepEqual(host.bodies(), [10, 20, 10]);
});

test('an abort spares a file that another call is waiting for', async t => {
  const host = await fileHost(t);
  await host.add('a', 20);
  const [loader, controller, requested] = [new Loader({ tree: host.tree }), new AbortController(), held(host, 20)];
  const aborted = assert.rejects(loader.load('a', { signal: controller.signal }), { name: 'AbortError' });
  const response = await requested;
  const [{ model }] = await loader.loadAll(['a', 'absent'], { onOutcome: () => controller.signal.aborted || (controller.abort(), response.end(body(20))) });
  await aborted;
  assert.deepEqual([model.data.byteLength, host.bodies(), loader.totals.triangles], [20, [20], 10]);
});

test('what a callback throws ends its call, and leaks no budget', async t => {
  const host = await fileHost(t);
  await host.add('a', 20);
  const loader = new Loader({ tree: host.tree });
  for (const callback of ['onProgress', 'onOutcome']) {
    await assert.rejects(loader.loadAll(['a'], { [callback]: () => assert.fail('a slip') }), /a slip/);
    assert.equal(loader.totals.bytes, 0);
  }
});

test('what is not a manifest is refused, with its cause', async t => {
  const host = await fileHost(t);
  for (const [answer, reason, message] of [
    ['{"asset":', 'MALFORMED', /not JSON/],
    ['null', 'MALFORMED', /not the manifest of "a"/],
    ['{"asset":"A"}', 'MALFORMED', /not the manifest of "a"/],
    [Buffer.alloc(16e6 + 1, ' '), 'MALFORMED', /over 16 MB/],
    ['{"asset":"a","artifacts":7}', 'NO_SIZES', /no sizes/],
    [response => response.writeHead(401).end(), 'DENIED', /token/],
  ]) {
    host.files.set(await treePath('a'), answer);
    await assert.rejects(new Loader({ tree: host.tree }).load('a'), { name: 'LoadError', reason, message });
  }
});

test('a manifest that a tree lacks is NOT_FOUND, however its host says so', async t => {
  const host = await fileHost(t);
  for (const answer of ['\ufeff\n<!doctype html><title>Game</title>', response => response.writeHead(403).end('<Error/>')]) {
    host.files.set(await treePath('a'), answer);
    await assert.rejects(new Loader({ tree: host.tree }).load('a'), { reason: 'NOT_FOUND' });
  }
  // A service means what it says.
  host.files.set('v1/assets/a/manifest', response => response.writeHead(403).end());
  await assert.rejects(new Loader({ server: host.tree }).load('a'), { reason: 'DENIED' });
  host.files.set('v1/assets/a/manifest', '<!doctype html>');
  await assert.rejects(new Loader({ server: host.tree }).load('a'), { reason: 'MALFORMED' });
});

test('a redirect whose URL has died is asked for again past the cache, once', async t => {
  const host = await fileHost(t);
  await host.add('a', 10);
  host.files.set('v1/assets/a/manifest', host.files.get(await treePath('a')));
  const route = `v1/${pathOf(10)}?redirect=true`;
  const redirect = (response, to) => response.writeHead(307, { Location: `/${to}` }).end();
  for (const dead of [response => response.writeHead(403).end(), response => response.writeHead(400).end(), response => response.destroy()]) {
    host.files.set('dead', dead);
    host.files.set(route, response => redirect(response, response.req.headers['cache-control'] === 'no-cache' ? pathOf(10) : 'dead'));
    assert.deepEqual(Buffer.from((await new Loader({ server: host.tree, retries: 0 }).load('a')).data), body(10));
  }
  host.requests.length = 0;
  host.files.set(route, response => response.writeHead(403).end());
  await assert.rejects(new Loader({ server: host.tree }).load('a'), { reason: 'DENIED' });
  assert.equal(host.bodies().length, 2);
});

test('another host of artifacts is not sent the token', async t => {
  const [host, cdn] = [await fileHost(t), await fileHost(t)];
  await Promise.all([host.add('a', 10), cdn.add('a', 10)]);
  await new Loader({ tree: host.tree, artifacts: `${cdn.tree}/artifacts`, token: 'secret' }).load('a');
  assert.deepEqual([host, cdn].map(({ requests }) => requests.map(request => request.headers.authorization)), [['Bearer secret'], [undefined]]);
});

test('no option means unlimited, and a misspelt one is refused', () => {
  const tree = 'http://localhost/';
  for (const options of [{ budget: { totalBytes: Infinity } }, { budget: { assetBytes: null } }, { concurrency: 0 }, { retries: -1 }, { stallTime: 0 }]) {
    assert.throws(() => new Loader({ tree, ...options }), RangeError);
  }
  for (const options of [{}, { tree, server: tree }, { tree, totalBytes: 1 }, { tree, budget: { maxBytes: 1 } }, { tree, token: 'secret\n' }, { server: 'localhost:7420' }, { tree: 'assets' }]) {
    assert.throws(() => new Loader(options), TypeError);
  }
});

test('companions take the bytes that are left, collision first, and draw nothing', async t => {
  const host = await fileHost(t);
  await host.add('files', 1000, 400, 200, 50);
  const file = (name, kind, sizeBytes, more) =>
    ({ name, kind, sizeBytes, sha256: pathOf(sizeBytes).slice(-64), triangles: 10, gpuBytes: sizeBytes, ...more });
  await host.publish({ formatVersion: 1, asset: 'oak', artifacts: [
    file('model.glb', 'mesh', 1000, { lod: 0, errorMetres: 0 }),
    file('model.lod1.glb', 'mesh', 400, { lod: 1, errorMetres: 0.1 }),
    file('impostor.glb', 'impostor', 200, { lod: 2, errorMetres: 0.2 }),
    file('collision.glb', 'collision', 50, { gpuBytes: undefined }),
  ] });
  for (const [totalBytes, lod, companions, leftOut] of [
    [1650, 0, [50, 200, 400], []],
    [1649, 0, [50, 200], ['model.lod1.glb']],
    [1049, 1, [50, 200], []],
    [200, 2, [], ['collision.glb']],
  ]) {
    const loader = new Loader({ tree: host.tree, budget: { totalBytes } });
    const model = await loader.load({ asset: 'oak', count: 3 }, { companions: true });
    assert.deepEqual([model.lod, model.companions.map(({ data }) => data.byteLength), model.leftOut], [lod, companions, leftOut]);
    const bytes = companions.reduce((sum, size) => sum + size, model.data.byteLength);
    assert.deepEqual([loader.totals.bytes, loader.totals.triangles, loader.totals.drawCalls], [bytes, 30, 3]);
    model.unload();
    assert.equal(loader.totals.bytes, 0);
  }
  host.files.delete(pathOf(50));
  const loader = new Loader({ tree: host.tree, retries: 0 });
  await assert.rejects(loader.load('oak', { companions: true }), LoadError);
  assert.equal(loader.totals.bytes, 0);
});
