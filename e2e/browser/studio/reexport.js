// Previews, starts and follows re-exports, with a team's write token.
import assert from 'node:assert/strict';
import { adminToken, download, open, page, press, refusing, role, run, sees, signIn, url } from './harness.js';
import { inspect } from './inspect.js';

const teamToken = adminToken.replace('admin', 'write');
const preview = role('region', 'Preview');
const triangles = page.getByLabel('Triangles', { exact: true });
const figure = (term, within) => within.locator('dl div').filter({ has: page.getByText(term, { exact: true }) }).locator('dd').innerText();

async function api(method, route, token, body) {
  const response = await fetch(url + route, { method, headers: { Authorization: `Bearer ${token}` }, body: JSON.stringify(body) });
  assert(response.ok, `${route} answered ${response.status}`);
  return response.json();
}

async function totalsEveryPage() {
  await refusing(401, async () => {
    await page.goto(`${url}/#/reexport`);
    await page.getByLabel('Token').waitFor();
  });
  await signIn(teamToken);
  await press('Preview');
  await role('button', 'Next', preview).waitFor();
  assert.equal(await figure('Assets', preview), '27');
}

async function keepsTheFormForBack() {
  await page.getByLabel('Name starts with').fill('props/trellis');
  await page.getByLabel('Only those outdated').check();
  await page.getByLabel('Profile').selectOption('mobile');
  await page.getByLabel('Textures').selectOption('Vertex colours');
  await triangles.fill('300');
  await press('Preview');
  await sees('Limits of 300 triangles, 2 MB and 12 MB of GPU memory', preview);
  await open('Loadout');
  await role('heading', 'Loadout').waitFor();
  await page.goBack();
  await sees('Limits of 300 triangles', preview);
  assert.equal(await figure('Assets', preview), '2');
  assert.equal(await page.getByLabel('Name starts with').inputValue(), 'props/trellis');
  assert.equal(await triangles.inputValue(), '300');
  assert(await page.getByLabel('Only those outdated').isChecked());
  await inspect('reexport');
}

async function asksBeforeStarting() {
  const dialog = role('dialog', 'Re-export 2 assets?');
  await press('Start re-export');
  await sees('Triangles: 300', dialog);
  await inspect('reexport-asking');
  await page.keyboard.press('Enter'); // A second press of the same key must not start it.
  await dialog.waitFor({ state: 'hidden' });
  assert.deepEqual((await api('GET', '/v1/batches', adminToken)).batches, []);

  // The service starts the batch, but its answer is lost. Trying again finds the same one.
  await page.route('**/v1/batches', async route => route.fulfill({ response: await route.fetch(), status: 502 }), { times: 1 });
  await press('Start re-export');
  await refusing(502, async () => {
    await press('Re-export 2 assets');
    await press('Try again');
  });
  await role('region', 'Report').waitFor();
  assert.equal((await api('GET', '/v1/batches', adminToken)).batches.length, 1);
}

async function recordsWhatItApplied() {
  await sees('Finished');
  await sees('Started by props-team');
  const record = role('region', 'Settings and limits');
  await sees('Textures: Vertex colours', record);
  const limits = await Promise.all(['Triangle limit', 'Largest file', 'GPU memory'].map(term => figure(term, record)));
  assert.deepEqual(limits, ['300', '2\u00a0MB', '12\u00a0MB']);
  assert.match((await download('Save the report')).toString(), /"mobile",300,300,2000000,12000000,/);
  await inspect('batch');
  await page.goBack();
  await sees(', by props-team', role('region', 'Earlier re-exports'));
}

/** Shows a batch that was cancelled as soon as it began, and returns its route. */
async function showCancelled(token) {
  const reexport = { prefix: 'props/tile1', recipe: { outputs: ['mesh'], textures: 'none' } };
  const { batch: { id } } = await api('POST', '/v1/batches', token, { reexport });
  await api('POST', `/v1/batches/${id}/cancel`, token);
  await page.goto(`${url}/#/batch?id=${id}`);
  await sees('Cancelled', role('region', 'Progress'));
  return `/v1/batches/${id}`;
}

async function offersOnlyOnesOwn() {
  await showCancelled(teamToken);
  await role('button', 'Resume').waitFor();
  const route = await showCancelled(`${teamToken}-2`);
  await sees('Only an admin, or whoever started it, can resume it');
  assert.equal(await role('button', 'Resume').count(), 0);

  await api('POST', `${route}/resume`, adminToken);
  await sees('10 of 10 assets Finished');
  await role('region', 'Report').getByText('Done').nth(9).waitFor();
}

await run(totalsEveryPage, keepsTheFormForBack, asksBeforeStarting, recordsWhatItApplied, offersOnlyOnesOwn);
