// Opens a browser for a script that uses the studio: Chromium, or the one that STUDIO_BROWSER names.
// The script's arguments are URL MODELS ADMIN_TOKEN READ_TOKEN, from driveStudio in studio_test.go.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { browsers } from './browsers.js';

export const [url, models, adminToken, readToken] = process.argv.slice(2);
export const [desktop, phone] = [{ width: 1280, height: 900 }, { width: 360, height: 740 }];

const browser = await browsers[process.env.STUDIO_BROWSER ?? 'chromium']();
const context = await browser.newContext({ viewport: desktop, ignoreHTTPSErrors: true }); // A test's certificate is its own.
context.setDefaultTimeout(60_000);

// Chromium logs a breach of the content security policy as an error, as it does each refused request.
const problems = [];
const expected = new Set();
// The hash of "body {}", a style that Playwright adds before a screenshot in Firefox, and that the policy refuses.
const playwrightsStyle = 'sha256-YjaKGiklmzC6wjXA513HAMmzus8VE61XCOT+SmwNZWA=';

/** Lets the service refuse requests with a status while steps run. */
export async function refusing(status, steps) {
  expected.add(status);
  await steps();
  expected.delete(status);
}

export const requests = [];

/** Opens a tab, which shares the browser's storage with the others. */
export async function newTab() {
  const tab = await context.newPage();
  tab.on('console', message => {
    const status = Number(/status of (\d+)/.exec(message.text())?.[1]);
    if (message.type() === 'error' && !expected.has(status)) problems.push(`${message.text()} at ${message.location().url}`);
  });
  tab.on('pageerror', error => problems.push(error.stack ?? error.message));
  tab.on('dialog', dialog => problems.push(`a dialog opened: ${dialog.message()}`) && dialog.dismiss());
  tab.on('request', request => requests.push(request.url()));
  return tab;
}

export const page = await newTab();

export const role = (kind, name, within = page) => within.getByRole(kind, { name, exact: true });
export const press = name => role('button', name).click();
export const sees = (text, within = page) => within.getByText(text).first().waitFor();
export const open = name => role('link', name, page.getByRole('navigation')).click();
export const job = asset => page.locator('.job').filter({ has: page.getByText(asset, { exact: true }) });

export async function manifest(id) {
  const response = await fetch(`${url}/v1/assets/-/manifest?${new URLSearchParams({ id })}`, { headers: { Authorization: `Bearer ${readToken}` } });
  return response.json();
}

export async function download(name) {
  const [file] = await Promise.all([page.waitForEvent('download'), press(name)]);
  return readFileSync(await file.path());
}

export async function signIn(token, tab = page) {
  await tab.getByLabel('Token').fill(token);
  await tab.keyboard.press('Enter');
}

export async function choose(name, files) {
  const [chooser] = await Promise.all([page.waitForEvent('filechooser'), press(name)]);
  await chooser.setFiles(files);
}

/** Drags from the disk, which gives the page folders to walk. */
export async function drop(...files) {
  const zone = page.getByText('Drop models or folders here');
  await zone.hover();
  const { x, y } = await zone.boundingBox();
  const devtools = await page.context().newCDPSession(page);
  for (const type of ['dragEnter', 'dragOver', 'drop']) {
    await devtools.send('Input.dispatchDragEvent', { type, x, y, data: { items: [], files, dragOperationsMask: 1 } });
  }
}

export async function fitsThePhone() {
  assert(await page.locator('html').evaluate(root => root.scrollWidth <= root.clientWidth), 'the page is wider than a phone');
}

/** Takes the steps in order. It fails on any console error, and on any request to another host. */
export async function run(...steps) {
  try {
    for (const step of steps) await step();
    assert.deepEqual(problems.filter(problem => !problem.includes(playwrightsStyle)), []);
    assert.deepEqual(requests.filter(request => !request.replace(/^blob:/, '').startsWith(`${url}/`)), []);
  } catch (error) {
    console.error(problems, await page.locator('body').innerText());
    throw error;
  } finally {
    await browser.close();
  }
}
