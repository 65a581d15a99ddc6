import assert from 'node:assert/strict';
import { File } from 'node:buffer';
import test from 'node:test';
import { group } from '../../studio/web/sources.js';

const formats = [{ ending: '.obj', referenceBytes: 1000, libraryEnding: '.mtl' }, { ending: '.vox', referenceBytes: 0, voxels: true }];

async function grouped(files, rigs = false) {
  const entries = Object.entries(files).map(([path, text]) => ({ path, file: new File([text], path.split('/').pop()) }));
  return Object.fromEntries((await group(entries, formats, rigs)).sources.map(source => [source.id, source.entries.map(entry => entry.path)]));
}

test('each dropped model takes the side files that are nearest it', async () => {
  const model = { 'source/m.obj': 'mtllib m.mtl', 'source/m.mtl': 'map_Kd skin.png', 'textures/skin.png': '' };
  const under = top => Object.fromEntries(Object.entries(model).map(([path, text]) => [`${top}/${path}`, text]));
  assert.deepEqual(await grouped({ ...under('a'), ...under('b'), 'c/m.obj': 'v 0 0 0' }), {
    'a/source': Object.keys(under('a')), 'b/source': Object.keys(under('b')), c: ['c/m.obj'],
  });
});

test('a rig is named by its folder', async () => {
  assert.deepEqual(Object.keys(await grouped({ 'r/arm.vox': '', 'r/head.vox': '', 'r/variants/hat.vox': '' }, true)), ['r', 'r/variants']);
});
