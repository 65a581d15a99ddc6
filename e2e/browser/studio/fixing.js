// Mends failed and refused bakes without leaving the studio, and checks what the Upload page keeps, says and forgets.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { adminToken, choose, job, manifest, models, open, page, press, refusing, role, run, sees, signIn, url } from './harness.js';
import { inspect } from './inspect.js';
import { option, set } from './options.js';

const writeToken = adminToken.replace('admin', 'write');
const pick = (...names) => choose('Choose files', names.map(name => path.join(models, name)));
const latest = asset => job(asset).first();
const nameOf = file => page.getByLabel(`Asset name for ${file}`);
const unfold = open => page.locator('details').evaluateAll((groups, open) => groups.forEach(group => { group.open = open; }), open);
const chips = () => role('list', 'Options that are set').getByRole('listitem').allInnerTexts();

/** Waits until a user could read the text: it is laid out, and nothing is drawn over it. */
async function reads(text, within = page) {
  const element = within.getByText(text).filter({ visible: true }).first();
  await element.evaluate(shown => shown.scrollIntoView({ block: 'center' }));
  await element.hover({ trial: true });
}

async function call(method, route, body, token = adminToken) {
  return (await fetch(`${url}${route}`, { method, body, headers: { Authorization: `Bearer ${token}` } })).json();
}

/** Uploads as someone else would, and waits for the end. */
async function publish(id, file, query = '', token = adminToken) {
  const route = `/v1/assets/${encodeURIComponent(id)}/source?filename=${file}&outputs=mesh&${query}`;
  const accepted = await call('PUT', route, readFileSync(path.join(models, file)), token);
  await (await fetch(`${url}/v1/jobs/${accepted.id}/events`, { headers: { Authorization: `Bearer ${token}` } })).text();
}

/** Presses a button that starts a bake, and returns the job once it has ended. */
async function bakes(asset, button) {
  const jobs = async () => (await call('GET', `/v1/jobs?asset=${encodeURIComponent(asset)}`)).jobs;
  const before = (await jobs()).length;
  await role('button', button).first().click();
  for (const deadline = Date.now() + 60_000; Date.now() < deadline; await page.waitForTimeout(100)) {
    const all = await jobs();
    if (all.length > before && all[0].endTime) return all[0];
  }
  assert.fail(`no job of ${asset} ended`);
}

/** Counts the requests that carry a file's bytes while steps run. */
async function filesSentBy(steps) {
  let sent = 0;
  const count = request => { sent += ['PUT', 'PATCH'].includes(request.method()) && !request.url().includes('stored='); };
  page.on('request', count);
  await steps();
  page.off('request', count);
  return sent;
}

async function retriesWithTheChangedForm() {
  await refusing(401, async () => {
    await page.goto(`${url}/#/upload`);
    await signIn(adminToken);
  });
  await pick('toadstool.glb');
  await nameOf('toadstool.glb').fill('  toadstool ');
  assert.equal(await (await option('Triangles')).getAttribute('placeholder'), 'Default');
  await set({ Triangles: '4', Textures: 'Vertex colours', Mesh: true, Tags: 'forest' });
  await page.getByText('More options').click();
  assert.equal((await bakes('toadstool', 'Bake 1 asset')).state, 'failed');
  await reads('Raise “Triangles”', latest('toadstool'));
  await reads(/by ada · .*\d:\d\d/, latest('toadstool'));
  await set({ Triangles: '8,000' });
  await reads('The next try takes your changes. Triangles: 8,000', latest('toadstool'));
  assert.equal(await filesSentBy(() => bakes('toadstool', 'Retry toadstool')), 0);
  const { recipe, tags } = await manifest('toadstool');
  assert.deepEqual([recipe.maxFaces, recipe.textures, tags], [8000, 'none', ['forest']]);
}

async function showsWhatIsSetAndResetsIt() {
  await set({ Scale: '2', 'Largest file, MB': '-1' });
  await page.getByText('More options').click();
  await pick('crate.obj');
  await press('Bake 1 asset');
  await reads('Give a size above 0');
  await set({ 'Largest file, MB': '150 KB' });
  await refusing(400, async () => {
    await (await option('Recipe file')).setInputFiles(path.join(models, 'wrong.yaml'));
    await reads('Line 2: “Largest file” is -1 MB');
  });
  await (await option('Recipe file')).setInputFiles(path.join(models, 'sentry.yaml'));
  await sees('sentry.yaml gave');
  await unfold(true);
  await inspect('upload-options');
  await unfold(false);
  for (const text of ['Scale: ', 'Largest file: 150 KB', 'Variants: ', 'sentry.yaml gave']) await reads(text);
  await press('Remove sentry.yaml');
  assert.deepEqual(await chips(), ['Scale: 2', 'Largest file: 150\u00a0KB', 'Files to make: Mesh']);
  await press('Reset the settings');
  await role('list', 'Options that are set').waitFor({ state: 'hidden' });
  await press('Remove crate.obj');
  await pick('keg.obj');
  const { recipe, tags } = await bakes('keg', 'Bake 1 asset');
  assert.deepEqual([Object.values(recipe ?? {}).flat(), tags], [[], []]);
}

async function takesTheRemedies() {
  await pick('sign/sign.obj', 'sign/sign.mtl');
  await set({ Mesh: true });
  await bakes('sign', 'Bake 1 asset');
  await reads('by ticking “A missing image”', latest('sign'));
  await set({ Triangles: '600' });
  assert.equal((await bakes('sign', 'Accept the loss and bake')).manifest.recipe.maxFaces, 600);
  await reads('1 warning', latest('sign'));
  assert.equal(await latest('sign').getByText('Done').count(), 0);
  await role('button', 'Accept the loss and bake').waitFor({ state: 'detached' });

  await pick('toadstool.glb');
  await nameOf('toadstool.glb').fill('tiny');
  await set({ Triangles: '4', Textures: 'Vertex colours' });
  await bakes('tiny', 'Bake 1 asset');
  const { manifest: { artifacts: [{ triangles }] } } = await bakes('tiny', 'Raise “Triangle limit” to 60,000 and bake');
  assert(triangles > 4 && triangles < 600, `it rose to ${triangles} triangles`);
}

async function resendsARefusedUpload() {
  await pick('crate.obj');
  await set({ Triangles: '100', 'Levels of detail': '200' });
  await refusing(400, async () => {
    await press('Bake 1 asset');
    await reads(/“Levels of detail” has a level of 200 .* raise “Triangles”/, job('crate'));
  });
  await set({ 'Levels of detail': '', Triangles: '' });
  await reads('Levels of detail: cleared', job('crate'));
  assert.equal((await bakes('crate', 'Retry crate')).state, 'succeeded');
}

async function saysWhichNamesClash() {
  await pick('crate.obj', 'barrel.obj');
  await reads('This name is taken. Baking replaces revision 1, by ada');
  assert.equal(await (await option('Triangles')).getAttribute('placeholder'), 'As before');
  await nameOf('barrel.obj').fill(' crate');
  await reads('Two models have this name');
  await pick('old/barrel.obj');
  await reads('Picked twice: barrel.obj');
  await nameOf('barrel.obj').fill('barrel');
  await press('Remove crate.obj');
  await page.getByText('is taken').first().waitFor({ state: 'detached' });

  await page.waitForTimeout(400); // The page has heard that the name is free.
  await publish('barrel', 'keg.obj');
  assert.equal(await filesSentBy(async () => {
    await press('Bake 1 asset');
    await reads('A name is taken, so this replaces 1 asset');
  }), 0);
}

async function keepsTheFilesAndAnnouncesTheEnd() {
  await open('Library');
  await role('heading', 'Library').waitFor();
  await open('Upload');
  assert.equal(await nameOf('barrel.obj').inputValue(), 'barrel');
  let release;
  const away = new Promise(resolve => { release = resolve; });
  await page.route(/\/v1\/jobs\/\w+$/, route => away.then(() => route.continue()));
  await press('Bake 1 asset');
  await nameOf('barrel.obj').waitFor({ state: 'detached' });
  await open('Library');
  release();
  await reads(/barrel is baked|other bakes? ended/, page.getByRole('status').filter({ hasText: 'See it' }));
  const tab = role('link', 'Upload', page.getByRole('navigation'));
  assert(await tab.evaluate(link => parseFloat(globalThis.getComputedStyle(link, '::after').width) > 0), 'the tab has no count');
  await page.unroute(/\/v1\/jobs\/\w+$/);
}

/** The asset's page is opened, and then reloaded, before the tab hears that the bake has ended. */
async function leadsToTheResult() {
  await page.waitForFunction(() => !globalThis.sessionStorage.getItem('voxkiln.watched')); // Or an earlier job would be announced.
  let release;
  const held = new Promise(resolve => { release = resolve; });
  await page.route(/\/v1\/jobs\/\w+$/, route => held.then(() => route.continue()));
  await page.route('**/views?*', () => {}); // No picture is needed.
  const before = await manifest('crate');
  await page.goto(`${url}/#/rebake?asset=crate&height=3`);
  await reads('Height: 3');
  await bakes('crate', 'Bake again');
  await page.route('**/manifest?*', route => route.fulfill({ json: before }), { times: 2 });
  await role('link', 'See the result').click();
  await reads('This page shows revision 1. The asset now has revision 2, by ada');
  await page.reload();
  await reads('Revision 1 ·');
  release();
  await role('link', 'See it').click();
  await reads(/^Revision 2 · .* from crate.obj/);
  await page.unrouteAll({ behavior: 'ignoreErrors' });
}

async function bakesAnAssetAgain() {
  await publish('props/chest', 'chest.glb', 'height=2&faces=900&tag=a,b&rule=node: Gem, weight: 2&rule=node: Gem, join: false');
  await page.goto(`${url}/#/rebake?${new URLSearchParams({ asset: 'props/chest', faces: '700', rule: 'node: Lid, lock: true' })}`);
  await reads('Node “Lid”: lock it');
  assert.equal(await (await option('Triangles')).inputValue(), '700');
  await set({ 'Height, metres': '', 'Applies to': 'Node', Called: 'Chest' });
  await page.getByLabel('What to do').first().selectOption('Keep its textures');
  await press('Add the rule');
  await press('Remove Node “Gem”: weight 2');
  await page.reload();
  assert.equal((await bakes('props/chest', 'Bake again')).state, 'failed');
  await reads('selects no part');
  await unfold(false);
  await inspect('rebake');
  await set({ Triangles: '750' });
  await bakes('props/chest', 'Remove the rule and bake');
  const { recipe, tags, source } = await manifest('props/chest');
  assert.deepEqual([recipe.height, recipe.maxFaces, tags, source.name], [undefined, 750, ['a,b'], 'chest.glb']);
  assert.deepEqual(recipe.rules, [{ node: 'Gem', join: false }, { node: 'Chest', keepTextures: true }]);
}

async function asksBeforeReplacingANewerRevision() {
  await page.reload();
  await reads('Compare with revision 1');
  await publish('props/chest', 'keg.obj', 'reset=true', writeToken);
  await press('Bake again');
  await reads('The asset now has revision 4, by ann');
  await press('Bake again');
  assert.equal((await manifest('props/chest')).source.name, 'keg.obj');
  await page.getByLabel('Replace revision 4').check();
  assert.equal((await bakes('props/chest', 'Bake again')).manifest.source.name, 'chest.glb');
}

async function keepsWhatHasNoField() {
  const form = new FormData();
  form.append('source', new Blob([readFileSync(path.join(models, 'sentry.vox'))]), 'sentry.vox');
  form.append('recipe', new Blob([readFileSync(path.join(models, 'sentry.yaml'))]));
  const { id, recipe: before } = await call('PUT', '/v1/assets/sentry/source?outputs=voxels', form);
  await page.goto(`${url}/#/rebake?job=${id}`);
  await role('link', 'sentry', page.locator('.job')).waitFor();
  await set({ 'Most rig parts': '30' });
  assert(before.variants.length > 0);
  assert.deepEqual((await bakes('sentry', 'Bake again')).recipe, { ...before, maxParts: 30 });
}

async function uploadsNewVersions() {
  await page.goto(`${url}/#/upload?asset=crate&asset=tiny`);
  await role('heading', 'Upload 2 new versions').waitFor();
  await pick('crate.obj', 'barrel.obj');
  await reads('Choose the asset that it replaces');
  assert.equal(await nameOf('crate.obj').inputValue(), 'crate');
  await nameOf('barrel.obj').selectOption('tiny');
  const { manifest: { source, recipe } } = await bakes('tiny', 'Bake 2 assets');
  assert.deepEqual([source.name, recipe.textures], ['barrel.obj', 'none']);
  await reads('from barrel.obj', role('region', 'To replace'));
}

async function addsToTheTagsAndRulesOfTheLastVersion() {
  await page.goto(`${url}/#/upload?asset=props/chest`);
  await role('heading', 'Upload a new version').waitFor();
  await publish('props/chest', 'chest.glb', 'reset=true&tag=old&rule=node: Gem, lock: true');
  await pick('chest.glb');
  await set({ Tags: 'new', 'Applies to': 'Node', Called: 'Lid' });
  await press('Add the rule');
  assert.equal((await bakes('props/chest', 'Bake 1 asset')).state, 'failed');
  await press('Remove Node “Lid”: lock it');
  await set({ Called: 'Chest' });
  await press('Add the rule');
  const { manifest: { tags, recipe } } = await bakes('props/chest', 'Retry props/chest');
  assert.deepEqual([tags, recipe.rules], [['old', 'new'], [{ node: 'Gem', lock: true }, { node: 'Chest', lock: true }]]);
}

async function forgetsAllAtSignOut() {
  await open('Upload');
  await role('heading', 'Upload').waitFor();
  await pick('crate.obj', 'barrel.obj', 'keg.obj');
  for (const name of ['crate', 'barrel', 'keg']) await nameOf(`${name}.obj`).fill(`props/unsent ${name}`);
  const isUpload = ({ pathname }) => /\/source$|\/uploads/.test(pathname);
  await page.route(isUpload, () => {}); // Two uploads hang, and the third waits for them.
  await press('Bake 3 assets');
  await role('button', 'Cancel props/unsent keg').waitFor();
  await pick('chest.glb');
  await set({ Triangles: '123' });
  assert.equal(await filesSentBy(async () => {
    await press('Sign out');
    await signIn(writeToken);
    await open('Upload');
    await page.unroute(isUpload);
    await reads('Your token can use names that start with “props/”');
    await role('link', 'props/chest').first().waitFor();
  }), 0);
  assert.doesNotMatch(await page.getByRole('main').innerText(), /unsent|Asset names/);
  assert.equal(await (await option('Triangles')).inputValue(), '');
  assert.deepEqual((await call('GET', '/v1/jobs')).jobs.filter(({ asset }) => asset.includes('unsent')), []);

  await pick('keg.obj');
  assert.equal(await nameOf('keg.obj').inputValue(), 'props/keg');
  await set({ Triangles: '100,000' });
  await refusing(403, async () => {
    await press('Bake 1 asset');
    await reads('“Triangles” is 100,000, over the 60,000');
  });
  await press('Edit props/keg');
  await nameOf('keg.obj').fill('keg');
  await reads('Your token needs a name that starts with “props/”');
  await refusing(403, async () => {
    await page.goto(`${url}/#/asset?id=keg`);
    await reads('It can use only names that start with “props/”');
  });
}

await run(
  retriesWithTheChangedForm,
  showsWhatIsSetAndResetsIt,
  takesTheRemedies,
  resendsARefusedUpload,
  saysWhichNamesClash,
  keepsTheFilesAndAnnouncesTheEnd,
  leadsToTheResult,
  bakesAnAssetAgain,
  asksBeforeReplacingANewerRevision,
  keepsWhatHasNoField,
  uploadsNewVersions,
  addsToTheTagsAndRulesOfTheLastVersion,
  forgetsAllAtSignOut,
);
