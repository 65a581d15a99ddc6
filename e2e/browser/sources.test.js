import assert from 'node:assert/strict';
import { File } from 'node:buffer';
import test from 'node:test';
import { group } from '../../studio/web/sources.js';

const formats = [
  { ending: '.fbx', referenceBytes: 1000, animated: true },
  { ending: '.obj', referenceBytes: 1000, libraryEnding: '.mtl' },
  { ending: '.vox', referenceBytes: 0, voxels: true },
];

async function grouped(files, rigs = false, clips = []) {
  const entries = Object.entries(files).map(([path, text]) => ({ path, file: new File([text], path.split('/').pop()) }));
  return Object.fromEntries((await group(entries, formats, rigs, clips)).sources.map(source => [source.id, source.entries.map(entry => entry.path)]));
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

test('an FBX takes the images that it names anywhere in it, or that stand in for them', async () => {
  const binary = `Kaydara FBX Binary  ${'\0'.repeat((8 << 20) - 30)}RelativeFilenameS\x0d\0\0\0C:\\art\\é.png normal.png`;
  const ascii = '; FBX\n FileName: "D:/work/Skin.psd"\n Model: "other.png"';
  const images = { 'a.fbm/é.png': '', 'normal.png': '', 'maps/skin.tga': '', 'kin.png': '', 'other.png': '' };
  assert.deepEqual(await grouped({ 'a.fbx': binary, 'b.fbx': ascii, ...images }), { a: ['a.fbx', 'a.fbm/é.png'], b: ['b.fbx', 'maps/skin.tga'] });
});

test('clip files go with their own character', async () => {
  const files = { 'ann/Ann.fbx': 'long', 'ann/Anims/Run.FBX': '', 'bob/Bob.fbx': 'long', 'bob/anims/Sit (1).fbx': '' };
  assert.deepEqual(await grouped(files, false, ['anims/*']), {
    ann: ['ann/Ann.fbx', 'ann/Anims/Run.FBX'], bob: ['bob/Bob.fbx', 'bob/anims/Sit (1).fbx'],
  });
  assert.deepEqual(await grouped({ 'Run.fbx': '', 'Zed.fbx': 'long' }, false, ['*.fbx']), { Zed: ['Zed.fbx', 'Run.fbx'] });
  assert.deepEqual(await grouped({ 'Run (1).fbx': '', 'Zed.fbx': '' }, false, ['x/run (1).fbx']), { Zed: ['Zed.fbx', 'Run (1).fbx'] });
});
