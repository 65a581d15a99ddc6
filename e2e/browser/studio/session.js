// Hands one browser from person to person. MODELS holds the service's tokens.txt, which this edits.
import assert from 'node:assert/strict';
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import {
  adminToken, choose, models, newTab, open, page, press, readToken, refusing, requests, role, run, sees, signIn, url,
} from './harness.js';
import { inspect } from './inspect.js';
import { findsPlantedFaults } from './planted.js';

const teamToken = adminToken.replace('admin', 'write');
const header = (tab = page) => tab.getByRole('banner');
const asked = (tab = page) => role('heading', 'Sign in to the studio', tab).waitFor();
const api = (route, token) => fetch(url + route, { headers: { Authorization: `Bearer ${token}` } });
let other;

async function editTokens(from, to, isInForce) {
  const file = path.join(models, 'tokens.txt');
  writeFileSync(`${file}.new`, readFileSync(file, 'utf8').replace(from, to));
  renameSync(`${file}.new`, file);
  while (!await isInForce(await api('/v1/service', teamToken))) await page.waitForTimeout(100);
}

async function namesTheHolder() {
  await page.goto(`${url}/#/loadout`);
  await signIn(teamToken);
  for (const text of ['props-team', 'write role', 'Only “props/”, “shared/”']) await sees(text, header());
  await press('Add props/rock');
  await sees('It fits');
}

async function endsEverythingFromAnotherTab() {
  other = await newTab();
  await other.goto(url);
  await asked(other);
  await signIn(teamToken, other);
  const away = await newTab();
  await away.goto(url);
  await signIn(teamToken, away);
  await sees('write role', away);
  await away.goto('about:blank');

  // Two uploads hang, and the third waits behind them.
  const isUpload = request => ['PUT', 'POST', 'PATCH'].includes(request.method()) && /\/source|\/uploads/.test(request.url());
  const hanging = new Set();
  await page.route('**/v1/**', (route, request) => isUpload(request) ? hanging.add(request) : route.fallback());
  page.on('requestfailed', request => hanging.delete(request));
  await open('Upload');
  await choose('Choose files', ['a', 'b', 'c'].map(name => path.join(models, `${name}.glb`)));
  for (const name of ['a', 'b', 'c']) await page.getByLabel(`Asset name for ${name}.glb`).fill(`props/unsent ${name}`);
  await press('Bake 3 assets');
  while (hanging.size < 2) await page.waitForTimeout(50);

  await role('button', 'Sign out', other).click();
  await sees('You are signed out, in every tab', other);
  await sees('You were signed out in another tab');
  assert.doesNotMatch(await page.locator('body').innerText(), /props|role/);
  await away.goBack();
  await asked(away);
  await away.close();
  assert.deepEqual([...hanging], [], 'uploads are still running');
  await page.unroute('**/v1/**');
}

async function givesTheNextPersonNothing() {
  const before = requests.length;
  await other.getByLabel('Remember me').check();
  await signIn(adminToken, other);
  await sees('admin role', header());
  await open('Loadout');
  await sees('The loadout is empty');
  await open('Upload');
  await sees('Drop models or folders here');
  assert.equal(await page.getByText('unsent').count(), 0);
  assert.deepEqual(requests.slice(before).filter(request => /unsent|\/uploads/.test(request)), []);
  assert.doesNotMatch(await (await api('/v1/jobs', adminToken)).text(), /unsent/);

  await press('Sign out');
  await asked(other);
  await page.getByLabel('Remember me').check();
  await signIn(readToken);
  await sees('read role', header(other));
  await press('Sign out');
}

async function followsAChangeOfRole() {
  await page.getByLabel('Remember me').check();
  await signIn(teamToken);
  await sees('write role', header());
  await editTokens(`write ${teamToken}`, `read ${teamToken}`, async response => (await response.json()).role === 'read');
  await page.goto(`${url}/#/upload`);
  await sees('read role', header());
  await sees('Uploading needs one with the write role');
}

async function saysThatATokenWasRevoked() {
  await editTokens(teamToken, `${teamToken}-new`, response => response.status === 401);
  await page.goto(`${url}/#/loadout`);
  for (const tab of [page, other]) await sees('Your token was revoked', tab);
  await inspect('sign-in-revoked');
  await signIn(`${teamToken}-new`);
  await role('heading', 'Loadout').waitFor();
}

await run(() => refusing(401, async () => {
  await namesTheHolder();
  await endsEverythingFromAnotherTab();
  await givesTheNextPersonNothing();
  await followsAChangeOfRole();
  await saysThatATokenWasRevoked();
  await press('Sign out');
  await findsPlantedFaults();
}));
