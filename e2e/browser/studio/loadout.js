// Builds a loadout in two tabs, with slips of the hand and a server that hangs.
import assert from 'node:assert/strict';
import { adminToken, download, newTab, open, page, press, refusing, role, run, sees, signIn, url } from './harness.js';
import { inspect } from './inspect.js';

const [first, second] = ['a', 'b'].map(letter => `props/trellis_lamp_post_with_ivy_variant_${letter}`);
const copies = (asset, tab = page) => tab.getByLabel(`Copies of ${asset}`, { exact: true });
const summary = role('region', 'In this loadout');

async function showsNoVerdict() {
  assert.equal(await summary.getByText(/fits|Refused/i).filter({ visible: true }).count(), 0, 'an earlier verdict is still shown');
  assert.equal(await summary.getByRole('meter').count(), 0, 'earlier totals are still shown');
}

async function showsWholeNamesAndVerdicts() {
  await refusing(401, async () => {
    await page.goto(`${url}/#/loadout`);
    await page.getByLabel('Remember me').check();
  });
  await signIn(adminToken);
  await press(`Add ${first}`);
  await press('Add packed');
  await page.getByLabel('Engine').selectOption('Core glTF');
  await sees('A game would refuse 1 asset');
  await sees('EXT_meshopt_compression', summary);
  await inspect('loadout');
  await page.getByLabel('Engine').selectOption('three.js');
  await page.getByLabel('Keep every level').check();
  await sees('It fits');
}

async function keepsAnotherTabsEdits() {
  const other = await newTab();
  await other.goto(`${url}/#/loadout`);
  await copies(first).fill('7');
  await role('button', `Add ${second}`, other).click();
  await copies(second).waitFor();
  await page.keyboard.type('5'); // The field has kept the focus.
  await press('Remove packed');
  await copies('packed', other).waitFor({ state: 'detached' });
  assert.equal(await copies(first, other).inputValue(), '75');
  await other.close();

  const items = [{ asset: first, count: 75 }, { asset: second, count: 1 }];
  assert.deepEqual(JSON.parse(await download('Save as JSON')), { items, budget: {}, engine: 'three', allLevels: true });
}

async function keepsACountTypedJustBeforeLeaving() {
  await copies(second).evaluate(input => {
    input.value = '12';
    input.dispatchEvent(new Event('input', { bubbles: true }));
    input.ownerDocument.location.hash = '#/upload';
  });
  await role('heading', 'Upload').waitFor();
  await open('Loadout');
  assert.equal(await copies(second).inputValue(), '12');
}

async function judgesNoSlip() {
  for (const slip of ['0', '', '1.5', '1000001']) {
    await copies(first).fill('2');
    await sees('It fits');
    await copies(first).fill(slip);
    await sees('Copies must be a whole number from 1 to 1,000,000');
    await showsNoVerdict();
  }
  await page.getByLabel('All files, MB').fill('-1');
  await sees('“All files, MB” must be blank, or a number of at least 0.001');
  assert(await role('button', 'Save as JSON').isDisabled());
  await inspect('loadout-slips');
  await page.getByLabel('All files, MB').clear();
  await copies(first).fill('2');
  await sees('It fits');
}

async function judgesNothingWhileACheckHangs() {
  await page.route('**/v1/loadouts:check', () => {}, { times: 1 });
  await copies(first).fill('1000000');
  await showsNoVerdict();
  await sees('The server is slow to answer');
  await showsNoVerdict();
  await press('Check again');
  await sees('It does not fit');
}

await run(
  showsWholeNamesAndVerdicts,
  keepsAnotherTabsEdits,
  keepsACountTypedJustBeforeLeaving,
  judgesNoSlip,
  judgesNothingWhileACheckHangs,
);
