// Uses the studio as an artist would, from the first upload to a re-export.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import {
  adminToken, choose, desktop, download, drop, fitsThePhone, job, manifest, models, open, page, phone, press, readToken, refusing, requests, role,
  run, sees, signIn, url,
} from './harness.js';
import { option, set } from './options.js';

const hostile = '<img src=x onerror=alert(1)>';

async function signsIn() {
  await refusing(401, async () => {
    await page.goto(url);
    await signIn('not-the-token');
    await sees('The token is not one of this service\'s');
  });
  await signIn(adminToken);
  await sees('The library is empty');
}

async function pagesThroughImports() {
  const headers = { Authorization: `Bearer ${adminToken}` };
  const body = readFileSync(path.join(models, 'toadstool.glb'));
  for (let n = 10; n < 35; n++) {
    const accepted = await fetch(`${url}/v1/assets/old${n}/source?unbaked=true&tag=legacy&faces=100`, { method: 'PUT', headers, body });
    await (await fetch(`${url}${accepted.headers.get('Location')}/events`, { headers })).text();
  }
  await page.reload();
  await press('legacy 25');
  await role('link', 'old33').waitFor();
  await press('Next');
  await sees('Page 2');
  assert.deepEqual(await page.locator('.card h2').allTextContents(), ['old34']);
  await sees(', over 100');
  await press('Previous');
  await role('link', 'old10').waitFor();
}

async function uploadsAModel() {
  await open('Upload');
  await choose('Choose files', path.join(models, 'toadstool.glb'));
  await page.getByLabel('Asset name for toadstool.glb').fill(hostile);
  await page.getByLabel('Triangles').fill('400');
  await page.getByLabel('Textures').selectOption('Vertex colours');
  await set({ 'Levels of detail': '200', 'Voxels a side': '16' });
  await page.route('**/source?*', () => {}, { times: 1 }); // The first try hangs.
  await Promise.all([page.waitForRequest('**/source?*'), press('Bake 1 asset')]);
  await press(`Cancel ${hostile}`);
  await sees('The upload was stopped');
  await press(`Retry ${hostile}`);
  await sees('400 triangles', job(hostile));
}

async function uploadsAFolder() {
  await set({ 'Levels of detail': '' });
  await drop(path.join(models, 'props'));
  await sees('props/crate/crate.obj and 2 other files');
  await sees('Left out: props/notes.txt');
  await page.getByLabel('Asset name for props/crate/crate.obj').fill('..');
  await press('Bake 2 assets');
  await role('link', '..').waitFor();
  const { findings, source } = await manifest('..');
  assert.equal(source.name, 'crate.zip');
  assert.deepEqual(findings.filter(({ code }) => ['MATERIALS_MISSING', 'TEXTURE_WITHOUT_IMAGE'].includes(code)), []);

  await sees('The file is damaged', job('props/broken'));
  await press('Retry props/broken');
  await job('props/broken').nth(1).waitFor();
}

async function uploadsARig() {
  await choose('Choose files', path.join(models, 'sentry.vox'));
  await press('Reset the settings');
  await (await option('Recipe file')).setInputFiles(path.join(models, 'sentry.yaml'));
  await sees('sentry.yaml gave');
  await press('Bake 1 asset');
  await role('link', 'sentry').waitFor();
}

async function showsTheAsset() {
  await role('link', hostile).click();
  await role('heading', hostile).waitFor();
  await sees('A texture had no UVs');
  const { artifacts: [model], source } = await manifest(hostile);
  assert.equal(createHash('sha256').update(await download('Download model.glb')).digest('hex'), model.sha256);

  const pictures = new Set();
  const looksNew = async what => {
    const picture = (await page.locator('.stage').screenshot()).toString('base64');
    assert(!pictures.has(picture), `${what} changed nothing`);
    pictures.add(picture);
  };
  for (const view of ['Result', 'Wireframe', 'Voxels', 'Error']) {
    await role('radio', view).check();
    await role('img', `${view} view`).waitFor();
  }
  await looksNew('choosing a view');
  await role('slider', 'Turn').press('ArrowRight');
  await looksNew('turning');
  await role('slider', 'Share that shows the source').press('End');
  await looksNew('moving the divider');
  assert(!requests.some(request => request.includes(source.sha256)), 'the browser fetched the source');
  await press('Add to loadout');

  await page.setViewportSize(phone);
  await fitsThePhone();
  assert((await page.locator('.layer').first().boundingBox()).height > 200, 'the turntable has no room');
  await page.setViewportSize(desktop);
}

async function reexportsAndRollsBack() {
  await role('link', 'Re-export', page.getByRole('main')).click();
  await page.getByLabel('Triangles').fill('300');
  await set({ 'Remove hidden surfaces': 'Yes', 'A missing image': true, 'A part that does not fit': true });
  await press('Preview');
  await sees('400 triangles', role('region', 'Preview'));
  await press('Start re-export');
  await press('Re-export 1 asset');
  await sees('Finished');
  await sees('300 triangles', role('region', 'Report'));
  assert.match((await download('Save the report')).toString(), /\n"<img src=x onerror=alert\(1\)>","succeeded",\d+,\d+,400,300,/);
  const { recipe } = await manifest(hostile);
  assert.ok(recipe.removeHidden && recipe.allow.includes('TEXTURE_WITHOUT_IMAGE') && recipe.allow.includes('PART_REMOVED'));

  await role('link', hostile).click();
  await press('Roll back to revision 1');
  await press('Roll back');
  await sees('Restored from 1');
  assert.equal((await manifest(hostile)).artifacts[0].triangles, 400);
}

async function uploadsANewVersion() {
  await open('Upload');
  await choose('Choose files', path.join(models, 'toadstool.glb'));
  await page.getByLabel('Asset name for toadstool.glb').fill(hostile);
  await press('Reset the settings');
  await sees('This name is taken');
  await press('Bake 1 asset');
  await sees(/Triangles: 400 · .*Levels of detail: 200/, job(hostile));
  await sees('400 triangles', job(hostile).filter({ hasText: 'Kept from' }));
}

async function buildsALoadout() {
  await open('Loadout');
  await press('Add ..');
  await sees('It fits');
  await page.getByLabel('Triangles of each').fill('250');
  await sees('Fits at LOD 1');
  await page.getByLabel('Triangles of each').fill('100');
  await sees('A game would refuse 1 asset');
}

async function searchesTheLibrary() {
  await open('Library');
  await page.locator('.card img').nth(1).waitFor();
  await page.getByLabel('Search by name').fill('ONERROR');
  await role('link', '..').waitFor({ state: 'detached' });
  assert.deepEqual(await page.locator('.card h2').allTextContents(), [hostile]);
  await page.getByLabel('Search by name').fill('nothing like it');
  await sees('No asset matches');
}

async function uploadsACharacter() {
  await open('Upload');
  await drop(path.join(models, 'hero'));
  await role('button', 'Bake 2 assets').waitFor();
  await set({ Mesh: true, 'Clip files': 'anims/*.fbx' });
  await sees('hero/Hero.fbx and 2 other files');
  await press('Bake 1 asset');
  await role('link', 'hero').waitFor();
  assert((await manifest('hero')).findings.some(({ message }) => message.endsWith('gave "Walk"')), 'the motion was not joined');
}

async function showsAReaderTheRig() {
  await press('Sign out');
  await signIn(readToken);
  await sees('read role');
  await open('Upload');
  await sees('Uploading needs one with the write role');
  await sees('The file is damaged');
  assert.equal(await page.getByRole('button', { name: /Retry|Bake/ }).count(), 0);

  await page.setViewportSize(phone);
  await open('Library');
  await page.getByLabel('Search by name').fill('sentry');
  await role('link', 'sentry').click();
  await sees('Moves with legs');
  const heights = [];
  for (const name of ['No variant', 'crested']) {
    const picture = role('img', `${name}, from the front and the side`);
    await picture.scrollIntoViewIfNeeded();
    heights.push(Number(await picture.locator('canvas').getAttribute('height')));
  }
  assert.equal(heights[0], (await manifest('sentry')).artifacts.find(({ name }) => name === 'voxels.vox').grid[1]);
  assert(heights[1] > heights[0], 'the crest adds no height');
  await fitsThePhone();
}

await run(
  signsIn,
  pagesThroughImports,
  uploadsAModel,
  uploadsAFolder,
  uploadsARig,
  showsTheAsset,
  reexportsAndRollsBack,
  uploadsANewVersion,
  buildsALoadout,
  searchesTheLibrary,
  uploadsACharacter,
  showsAReaderTheRig,
);
