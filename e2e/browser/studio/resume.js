// Uploads two large models through a proxy that cuts each off once. The Go test counts the bytes.
import path from 'node:path';
import { adminToken, choose, job, models, open, page, press, refusing, run, sees, signIn, url } from './harness.js';

/** A dropped connection has no status. Chromium may then repeat the request by itself, at an offset that has passed. */
const dropping = steps => refusing(NaN, () => refusing(409, steps));

async function bake(name) {
  await open('Upload');
  await choose('Choose files', path.join(models, `${name}.obj`));
  await press('Bake 1 asset');
}

async function goesOnByItself() {
  await page.goto(url);
  await signIn(adminToken);
  await bake('dropped');
  await sees('1 triangle', job('dropped'));
}

async function goesOnAfterAReload() {
  let questions = 0;
  const isCut = new Promise(resolve => {
    page.route('**/v1/uploads?*', route => (++questions === 2 ? resolve() : route.continue())); // The second try hangs.
  });
  await bake('reloaded');
  await isCut;
  await sees('The server cannot be reached');
  page.removeAllListeners('dialog');
  page.once('dialog', dialog => dialog.accept());
  await page.reload();
  await bake('reloaded');
  await sees('1 triangle', job('reloaded'));
}

await run(() => refusing(401, () => dropping(async () => {
  await goesOnByItself();
  await goesOnAfterAReload();
})));
