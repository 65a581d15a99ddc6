// Searches and manages the library of studio_library_test.go, which gives a token with the write role in the place of MODELS.
import assert from 'node:assert/strict';
import {
  adminToken, manifest, models as writeToken, page, press, readToken, refusing, role, run, sees, signIn, url,
} from './harness.js';
import { inspect } from './inspect.js';

const lamp = 'trellis_lamp_post';
const dialog = page.getByRole('dialog');
const cards = page.locator('.card h2');
const tick = asset => role('checkbox', `Select ${asset}`).check();
const confirm = name => role('button', name, dialog).click();
const closed = () => dialog.waitFor({ state: 'detached' });
const total = text => page.locator('.selection').getByText(new RegExp(`^${text}( · |$)`)).waitFor();
const startsWith = asset => page.locator('.card:first-child').getByText(asset, { exact: true }).waitFor();
const address = () => new URL(page.url()).hash;
const call = (method, path, body) =>
  fetch(`${url}/v1/assets/${path}`, { method, body: JSON.stringify(body), headers: { Authorization: `Bearer ${adminToken}` } });

async function searchesAndGoesBack() {
  await refusing(401, async () => {
    await page.goto(url);
    await signIn(adminToken);
    await total('27 assets');
  });
  await press('Next');
  await sees('Page 2 of 2');
  assert.deepEqual(await cards.allTextContents(), ['crate34', 'crate35', lamp]);
  await page.getByLabel('Sort').selectOption('Least GPU memory');
  await startsWith(lamp);
  assert.equal(await cards.nth(1).textContent(), 'crate35');
  const { width, height } = await role('button', 'wood 26').boundingBox();
  assert(height < 40 && width > 60, 'a tag’s button is not on one line');
  await press('wood 26');
  await total('26 assets');
  await page.getByLabel('Another tag').fill('set 9');
  await page.keyboard.press('Enter');
  await total('2 assets');
  assert.equal(address(), '#/?tag=wood&tag=set+9&sort=-gpu');
  await page.getByLabel('Search by name').fill('POST');
  await sees('No asset matches');
  await press('Clear the search');
  await total('27 assets');
  await page.keyboard.type('POST l');
  await total('1 asset');
  await page.keyboard.type('ámp');
  await page.waitForURL(/mp/);
  await role('link', lamp).click();
  await sees('Revision 2');

  await page.goBack();
  await total('1 asset');
  assert.equal(await page.getByLabel('Search by name').inputValue(), 'POST lámp');
  await page.goBack();
  await total('27 assets');
  await page.evaluate(() => globalThis.history.go(-2));
  await total('2 assets');
  assert.equal(await role('button', 'set 9 2').getAttribute('aria-pressed'), 'true');
  assert.deepEqual(await cards.allTextContents(), ['crate29', 'crate19']);
  await page.evaluate(() => globalThis.history.go(-3));
  await sees('Page 2 of 2');
  assert.equal(await page.getByLabel('Sort').inputValue(), '');

  await page.goto(`${url}/#/?page=9&sort=weight`);
  await page.waitForURL(/#\/\?page=2$/);
}

async function tagsASelectionAndNamesWhatFailed() {
  await tick('crate35');
  await page.getByLabel('Search by name').fill('crate 13');
  await total('1 asset');
  await tick('crate13');
  await page.getByLabel('Search by name').fill('crate 3');
  await total('6 assets');
  await sees('2 selected');
  assert.equal(await role('link', 'New versions').getAttribute('href'), '#/upload?asset=crate35&asset=crate13');
  await inspect('library-selection');

  await press('Edit tags');
  await sees('on 1 of 2', dialog);
  await confirm('Remove the tag set 5');
  await page.keyboard.type('<b>new</b>');
  await page.keyboard.press('Enter');
  await inspect('library-tags');
  await refusing(400, async () => {
    await confirm('Save');
    await sees('Saved the tags of 1 of 2 assets', dialog);
  });
  assert.match(await role('list', 'Failures').innerText(), /^crate13\s+The asset would have over 32 tags/);
  assert.deepEqual((await manifest('crate35')).tags, ['wood', '<b>new</b>']);
  await call('POST', 'crate13/tags', { clear: true });
  await confirm('Try again');
  await closed();
  await role('button', '<b>new</b> 1').waitFor();
  assert.deepEqual((await manifest('crate13')).tags, ['<b>new</b>']);
}

async function removesAndRestores() {
  await page.getByLabel('Search by name').fill('crate');
  await total('26 assets');
  await page.getByLabel('Select page').check();
  await press('Select all 26');
  await sees('26 selected');
  await role('checkbox', 'Select crate33').uncheck();
  const bar = await role('button', 'Remove').boundingBox();
  assert(bar.y > 0 && await page.evaluate(() => globalThis.scrollY) > 500, 'the selection’s controls scroll out of sight');
  await press('Remove');
  await page.keyboard.press('Escape');
  await closed();
  assert.equal((await manifest('crate10')).revision, 1);
  await press('Remove');
  await confirm('Remove');
  await total('1 asset');

  await page.getByLabel('Removed').check();
  await total('25 removed assets');
  await page.getByLabel('Search by name').fill('crate 35');
  await total('1 removed asset');
  await sees(/^Removed .*, by ann$/);
  await inspect('library-removed');
  await press('Restore crate35');
  await confirm('Restore');
  await sees('No asset matches');
  assert.deepEqual((await manifest('crate35')).tags, ['wood', '<b>new</b>']);

  await page.getByLabel('Search by name').fill('crate 1');
  await total('10 removed assets');
  await page.getByLabel('Select page').check();
  await call('POST', 'crate12/rollback');
  await press('Restore');
  await confirm('Restore');
  await sees('Restored 9 of 10 assets', dialog);
  assert.match(await role('list', 'Failures').innerText(), /^crate12\s+It has been published again/);
  await confirm('Close');
}

/** The two lie differently, so moving the divider from one end to the other changes the middle of the picture. */
async function showsEachRevisionOnItsSide() {
  await page.locator('.viewer[aria-busy="false"]').waitFor();
  const middles = [];
  for (const key of ['Home', 'End']) {
    await role('slider', 'Share that shows revision 1').press(key);
    const { x, y, width, height } = await page.locator('.stage').boundingBox();
    middles.push(await page.screenshot({ clip: { x: x + width / 3, y: y + height / 3, width: width / 3, height: height / 3 } }));
  }
  assert(!middles[0].equals(middles[1]), 'both sides show one picture');
  await role('slider', 'Share that shows revision 1').fill('50');
}

async function comparesAndRollsBack() {
  await page.goto(`${url}/#/asset?id=${lamp}`);
  const rows = role('region', 'Revisions').getByRole('listitem');
  await rows.nth(1).locator('img').waitFor();
  assert.match(await rows.nth(0).innerText(), new RegExp(`Published[^]*${new Date().getFullYear()}.*by bob[^]*From final.glb`));
  assert.match(await rows.nth(1).innerText(), /by ann[^]*From draft.glb/);
  const pictures = await Promise.all([0, 1].map(i => rows.nth(i).locator('img').screenshot()));
  assert(!pictures[0].equals(pictures[1]), 'two revisions show one picture');

  await role('link', 'Compare revision 1').click();
  await role('region', 'Settings that differ').getByRole('row', { name: /\+Z/i }).waitFor();
  await sees('different sources');
  assert.match(await role('region', 'Figures').getByRole('row', { name: /^Triangles/ }).innerText(), /300\s+1,\d{3}\s+\+\d+%/);
  await showsEachRevisionOnItsSide();
  await inspect('compare');
  await press('Roll back to revision 1');
  await confirm('Cancel');
  assert.equal((await manifest(lamp)).revision, 2);
  await press('Roll back to revision 1');
  await confirm('Roll back');
  await role('combobox', 'Right').locator('option').nth(2).waitFor({ state: 'attached' });
  await role('combobox', 'Right').selectOption('3');
  await sees('Both have the same settings');
  await page.goBack();
  await sees('different sources');
}

async function managesOneAsset() {
  await page.route('**/views?*', () => {}); // No picture is needed from here on.
  await page.goto(`${url}/#/`);
  await role('link', 'crate33').scrollIntoViewIfNeeded();
  const place = await page.evaluate(() => globalThis.scrollY);
  assert(place > 100, 'the card is on the first screen');
  await role('link', 'crate33').press('Enter');
  await role('button', 'Download').waitFor();
  await page.goBack();
  await page.waitForFunction(y => Math.abs(globalThis.scrollY - y) < 2, place);
  await page.goForward();
  assert.equal(await role('link', 'New version').getAttribute('href'), '#/upload?asset=crate33');
  await press('Edit tags');
  await page.keyboard.type('heavy, old');
  await confirm('Save');
  await role('link', 'old').waitFor();
  await press('Remove');
  await confirm('Remove');
  await startsWith('crate33');
  assert(await page.getByLabel('Removed').isChecked());
}

async function followsWhatBecomesOfAnAsset() {
  await refusing(404, async () => {
    await page.goto(`${url}/#/asset?id=crate33`);
    await role('heading', '“crate33” has been removed').waitFor();
  });
  await press('Restore');
  await confirm('Restore');
  await role('link', 'old').waitFor();
  await refusing(404, async () => {
    await call('DELETE', 'crate33');
    await sees('The asset has been removed');
    await press('Show the latest');
    await role('button', 'Restore').waitFor();
  });
}

async function followsTheRole() {
  const hasText = /Edit tags|New version|Remove|Restore|Roll back/;
  const offered = () => page.getByRole('main').locator('button, .button').filter({ hasText });
  for (const [token, inLibrary, ofAsset] of [
    [writeToken, ['Edit tags', 'New version'], ['Edit tags', 'New version', 'Roll back', 'Roll back']],
    [readToken, [], []],
  ]) {
    await press('Sign out');
    await signIn(token);
    await total('12 assets');
    assert.equal(await page.getByRole('checkbox').count() > 0, token === writeToken);
    if (token === writeToken) await tick(lamp);
    assert.deepEqual(await offered().allTextContents(), inLibrary);
    await role('link', lamp).click();
    await role('link', 'Compare revision 1').waitFor();
    assert.deepEqual(await offered().allTextContents(), ofAsset);
  }
  await role('link', 'Compare revision 1').click();
  await role('region', 'Figures').waitFor();
}

await run(
  searchesAndGoesBack,
  tagsASelectionAndNamesWhatFailed,
  removesAndRestores,
  comparesAndRollsBack,
  managesOneAsset,
  followsWhatBecomesOfAnAsset,
  followsTheRole,
);
