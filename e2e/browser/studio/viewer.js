// Looks at the cottage of internal/testkit in every way that the viewer offers, and checks the pixels.
import assert from 'node:assert/strict';
import { adminToken, manifest, page, press, refusing, requests, role, run, sees, signIn, url } from './harness.js';
import { colourPatches } from './in-page/colours.js';
import { inspect } from './inspect.js';

const cottage = 'props/Old: cottage';
const stage = page.locator('.stage');
const choose = (menu, option) => role('combobox', menu).selectOption(option);
const drawn = () => page.locator('.viewer[aria-busy="false"]').waitFor();
const near = (a, b, within, what) => assert(Math.abs(a - b) <= within, `${what}: ${a} is not within ${within} of ${b}`);

async function colours() {
  await drawn();
  return page.evaluate(colourPatches, (await stage.screenshot()).toString('base64'));
}

async function visit(id) {
  await page.goto(`${url}/#/asset?${new URLSearchParams({ id })}`);
  await role('heading', id).waitFor();
  await drawn();
}

async function drag(from, to) {
  await page.mouse.move(from.x, from.y);
  await page.mouse.down();
  await page.mouse.move(to.x, to.y, { steps: 4 });
  await page.mouse.up();
}

async function opens() {
  await page.emulateMedia({ colorScheme: 'light', reducedMotion: 'reduce' });
  await refusing(401, async () => {
    await page.goto(url);
    await signIn(adminToken);
  });
  await role('heading', 'Library').waitFor();
  await visit(cottage);
  assert.match(await role('region', 'Size').innerText(), /Width\s2\sm\sHeight\s2\.8\sm/);
  await role('heading', 'Parts 3').waitFor();
  assert.match(await role('region', 'Recipe').innerText(), /Triangle target\s900[^]*Collision\sOne hull/);
  for (const [name, saved] of [['Download', 'glb'], ['Download model.lod1.glb', 'lod1.glb'], ['Download collision.glb', 'collision.glb']]) {
    const [file] = await Promise.all([page.waitForEvent('download'), press(name)]);
    assert.equal(file.suggestedFilename(), `props-Old-cottage.${saved}`);
  }
}

async function dragsTheLineAndThenTheModel() {
  await stage.scrollIntoViewIfNeeded();
  const { x, y, width } = await stage.boundingBox();
  await drag({ x: x + width / 2 + 5, y: y + 60 }, { x: x + width / 4, y: y + 70 });
  const line = await page.locator('.seam').boundingBox();
  near(line.x + line.width / 2, x + width / 4, 6, 'the line');
  assert.equal(await role('slider', 'Turn').inputValue(), '0');
  await drag({ x: x + width / 2, y: y + 60 }, { x: x + 3 * width / 4, y: y + 60 });
  assert.equal(await role('slider', 'Turn').inputValue(), '4');
  await role('slider', 'Turn').press('Home');
}

async function showsEachViewAndLevel() {
  await role('checkbox', 'Side by side').check();
  const plain = await colours();
  near(plain.right.red.pixels, plain.left.red.pixels, plain.left.red.pixels / 20, 'the two balls');
  assert(plain.left.red.pixels > 2000 && plain.right.green.pixels === 0);

  await role('radio', 'Collision').check();
  assert((await colours()).right.red.pixels < 100, 'no shape covers the ball');
  await role('radio', 'Wireframe').check();
  const fine = await colours();
  await choose('Level of detail', 'Level 1');
  assert((await colours()).right.dark.pixels < 0.9 * fine.right.dark.pixels, 'the level has as many edges');
  await choose('Level of detail', 'Level 0');

  await role('radio', 'Atlas').check();
  const atlas = await colours();
  assert(atlas.left.white.pixels > 40_000 && atlas.right.white.pixels < 100, 'the left half of the image is not white');
  await role('checkbox', 'Show UVs').check();
  assert((await colours()).right.orange.pixels > 100, 'no UVs show');
  await role('radio', 'Result').check();
}

async function showsAVariantAndTheInside() {
  await choose('Variant', 'Winter');
  await choose('Cut-away', 'From the front');
  const { left, right } = await colours();
  assert(Math.min(left.blue.pixels, right.blue.pixels) > 500, 'the ball is not blue');
  assert(Math.min(left.green.pixels, right.green.pixels) > 2000, 'the gem does not show');
  await choose('Variant', 'None');
  await choose('Cut-away', 'None');
}

async function zoomsInSharply() {
  const before = (await colours()).right.red;
  const { x, y, width } = await stage.boundingBox();
  await stage.focus();
  await page.mouse.move(x + width / 2 + before.x, y + before.y);
  const closeUp = page.waitForRequest(request => request.postData()?.includes('"window"'));
  for (let i = 0; i < 2; i++) await page.mouse.wheel(0, -100);
  await closeUp;
  const after = (await colours()).right.red;
  near(after.pixels / before.pixels, 4, 0.3, 'the zoom');
  near(after.y, before.y, 3, 'what is under the pointer');
  await drag({ x: x + 100, y: y + 200 }, { x: x + 100, y: y + 160 });
  near((await colours()).right.red.y, before.y - 40, 4, 'what was dragged');
  await press('2×: show all of it');
}

async function playsAndStepsThroughTheClip() {
  const { seconds } = (await manifest(cottage)).quality.worstPose;
  await press('Show the worst pose');
  await drawn();
  const time = role('slider', 'Time');
  assert.equal(await time.getAttribute('aria-valuetext'), `${seconds.toFixed(2)}\u00a0s, the worst pose`);
  const [track, mark] = [await time.boundingBox(), await page.locator('.mark').boundingBox()];
  near((mark.x + mark.width / 2 - track.x) / track.width, seconds / 0.4, 0.1, 'the mark');

  await time.press('Home');
  const start = await colours();
  await press('Step back');
  const end = await colours();
  assert(end.left.red.x > start.left.red.x + 60, 'the ball does not move');
  near(end.right.red.x, end.left.red.x, 2, 'the result’s ball');
  await press('Play');
  await page.locator('[aria-label="Time"][aria-valuetext^="0.2"]').waitFor();
  await press('Pause');
  await choose('Clip', 'At rest');
  await role('checkbox', 'Side by side').check();
}

async function selectsPartsAndGivesThemRules() {
  const plain = await colours();
  const { x, y, width } = await stage.boundingBox();
  const jobs = () => requests.filter(request => request.includes('/views')).length;
  const before = jobs();
  await page.mouse.click(x + width / 2 + plain.right.red.x, y + plain.right.red.y);
  assert.match(await page.locator('.part:has(:checked)').innerText(), /^Ball \*\?[^]*Visual[^]*1,280 → \d+ triangles · off by/);
  const picked = await colours();
  assert(picked.right.dark.pixels < plain.right.dark.pixels / 2 && jobs() === before, 'the rest does not fade at once');
  await role('spinbutton', 'Weight').fill('3');
  await press('Set weight');

  await page.locator('.part :checked').press('ArrowUp');
  assert((await colours()).right.orange.pixels > 2000, 'the gem does not show through the walls');
  await press('Remove part');
  await page.locator('.part :checked').press('ArrowUp');
  await press('Lock part');
  await press('Show the worst pose');
  await drawn();
  await inspect('asset-clip-and-rules');

  await role('link', 'Bake again with 3 rules').click();
  await role('heading', 'Bake again').waitFor();
  await page.goBack();
  await role('link', 'Bake again with 3 rules').click();
  await page.getByText('Node “Walls” with Material “plaster” alone: lock it').filter({ visible: true }).waitFor();
  await press('Bake again');
  await role('region', 'Bakes').getByText(/^Done$|^\d+ warning/).waitFor();
  const { recipe, meshParts } = await manifest(cottage);
  assert.deepEqual(recipe.rules[0], { exact: true, node: meshParts[2].node, material: 'paint', weight: 3 });
  assert.deepEqual(meshParts.map(part => part.facesAfter > 0), [true, false, true]);
}

async function showsTheRulesInForceAndUndoesThem() {
  await role('link', 'Compare with revision 1').waitFor();
  await page.route('**/views?*', () => {}); // No picture is needed.
  await page.goBack();
  await sees('Revision 2 ·');
  assert.equal(await role('list', 'New rules').count(), 0, 'the rules that were baked are offered again');
  await sees('paint · weight 3');
  await page.getByText('plaster · locked').click();
  await press('Unlock part');
  await page.locator('.part').getByText('Gone').click();
  await press('Bring it back');
  await role('link', 'Bake again with 2 rules').click();
  await role('heading', 'Bake again').waitFor();
  const rules = await role('list', 'Options that are set').innerText();
  assert.match(rules, /weight 3[^]*: unlock it[^]*: do not remove it/);
  assert.doesNotMatch(rules, /: lock it|: remove it/);
  await page.unroute('**/views?*');
}

async function showsAnImportWithClipFiles() {
  const early = { ...await manifest('hero/Hero'), meshParts: undefined, sizeMetres: undefined };
  await page.route('**/manifest?*', route => route.fulfill({ json: early }));
  let refuse = true;
  const full = { status: 429, json: { message: 'the queue is full' } };
  await page.route('**/views?*', route => refuse ? route.fulfill(full) : route.continue());
  await refusing(429, async () => {
    await visit('hero/Hero');
    await sees('The queue is full.');
  });
  refuse = false;
  await press('Try again');
  await sees('Height', role('region', 'Size'));
  await choose('Clip', { index: 1 });
  await drawn();
  const start = await stage.screenshot();
  await press('Step forward');
  await press('Step forward');
  assert(!start.equals(await stage.screenshot()), 'the character does not move');
  const sources = await Promise.all([cottage, 'hero/Hero'].map(async id => (await manifest(id)).source.sha256));
  assert(!requests.some(request => sources.some(hash => request.includes(`artifacts/${hash}`))), 'the browser fetched a source');
}

await run(
  opens,
  dragsTheLineAndThenTheModel,
  showsEachViewAndLevel,
  showsAVariantAndTheInside,
  zoomsInSharply,
  playsAndStepsThroughTheClip,
  selectsPartsAndGivesThemRules,
  showsTheRulesInForceAndUndoesThem,
  showsAnImportWithClipFiles,
);
