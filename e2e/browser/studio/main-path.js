// Takes the main path by keyboard alone: signs in, uploads, sees the asset, finds it in the library, and fits it in a loadout.
import assert from 'node:assert/strict';
import path from 'node:path';
import { adminToken, job, models, page, refusing, role, run, sees, url } from './harness.js';
import { layoutFaults } from './in-page/layout.js';
import { measure } from './in-page/pixels.js';

/** Presses Tab, or Shift+Tab, until a control has the focus. */
async function tabTo(control) {
  const way = element => {
    const { activeElement } = element.ownerDocument;
    if (activeElement === element) return '';
    return activeElement.compareDocumentPosition(element) & element.DOCUMENT_POSITION_FOLLOWING ? 'Tab' : 'Shift+Tab';
  };
  for (let presses = 0, key; (key = await control.evaluate(way)); presses++) {
    assert(presses < 60, `Tab does not reach ${control}`);
    await page.keyboard.press(key);
  }
}

async function activate(control) {
  await tabTo(control);
  await page.keyboard.press('Enter');
}

async function type(control, text) {
  await tabTo(control);
  await page.keyboard.press('ControlOrMeta+a');
  await page.keyboard.type(text);
}

const goTo = name => activate(role('link', name, page.getByRole('navigation')));
const isLaidOut = async () => assert.deepEqual(await page.evaluate(layoutFaults), []);

/** Waits until an element shows the toadstool's cap, which is a stronger red than anything of the studio's. */
async function showsTheCap(element) {
  // To hide the caret, Playwright would add a style that the page's policy forbids.
  const picture = async () => page.screenshot({ caret: 'initial', clip: await element.boundingBox() });
  const look = async () => page.evaluate(measure, [(await picture()).toString('base64')]);
  for (let tries = 0; (await look()).redShare < 0.03; tries++) {
    assert(tries < 20, `${element} shows no toadstool`);
    await page.waitForTimeout(500);
  }
}

async function signsIn() {
  await refusing(401, async () => {
    await page.goto(url);
    await type(page.getByLabel('Token'), adminToken);
  });
  await page.keyboard.press('Enter');
  await sees('The library is empty');
}

async function uploads() {
  await goTo('Upload');
  await tabTo(role('button', 'Choose files'));
  const [chooser] = await Promise.all([page.waitForEvent('filechooser'), page.keyboard.press('Enter')]);
  await chooser.setFiles(path.join(models, 'toadstool.glb'));
  await type(page.getByLabel('Triangles', { exact: true }), '400');
  await activate(role('button', 'Bake 1 asset'));
  await sees('400 triangles', job('toadstool'));
  await isLaidOut();
}

async function seesTheAsset() {
  await activate(role('link', 'toadstool', job('toadstool')));
  await role('img', 'Result view').waitFor();
  await showsTheCap(page.locator('.stage'));
  await isLaidOut();
}

async function findsItInTheLibrary() {
  await goTo('Library');
  await type(page.getByLabel('Search by name'), 'frog');
  await sees('No asset matches');
  await type(page.getByLabel('Search by name'), 'toad');
  await showsTheCap(page.locator('.card .thumbnail'));
  await isLaidOut();
}

async function fitsItInALoadout() {
  await goTo('Loadout');
  await activate(role('button', 'Add toadstool'));
  await sees('It fits');
  await type(page.getByLabel('Copies of toadstool'), '3000');
  await sees('It does not fit');
  await isLaidOut();
}

async function signsOut() {
  await activate(role('button', 'Sign out'));
  await sees('You are signed out');
}

await run(signsIn, uploads, seesTheAsset, findsItInTheLibrary, fitsItInALoadout, signsOut);
