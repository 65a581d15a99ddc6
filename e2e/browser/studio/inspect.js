// Checks the page as it stands: its layout at both widths, axe-core's rules in both themes, and its use by keyboard.
// If SCREENSHOTS names a folder, it saves four pictures of the page there.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { desktop, page, phone } from './harness.js';
import { layoutFaults } from './in-page/layout.js';
import { measure } from './in-page/pixels.js';
import { startTabbing } from './in-page/tabbing.js';

const axeSource = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');

/** The debugger evaluates axe-core, so the page's content security policy stays as it is served. */
async function axeFaults(tab) {
  if (!await tab.evaluate(() => 'axe' in globalThis)) await tab.evaluate(axeSource);
  return tab.evaluate(async () => {
    const { violations } = await globalThis.axe.run({ preload: false, resultTypes: ['violations'] });
    return violations.flatMap(({ id, nodes }) =>
      nodes.map(({ html, failureSummary }) => `axe's ${id}: ${html.slice(0, 120)} ${failureSummary}`));
  });
}

/** Compares pixels, for a ring that styles do not tell of, such as one on a slider's handle. */
async function focusChangesPixels(tab, record, clip) {
  const focused = await tab.screenshot({ clip });
  await record.evaluate(tabbing => tabbing.blur());
  const blurred = await tab.screenshot({ clip });
  await record.evaluate(tabbing => tabbing.refocus());
  const { changed } = await tab.evaluate(measure, [focused, blurred].map(png => png.toString('base64')));
  return changed > 40;
}

async function keyboardFaults(tab) {
  const faults = [];
  const record = await tab.evaluateHandle(startTabbing);
  for (;;) {
    await tab.keyboard.press('Tab');
    const stop = await record.evaluate(tabbing => tabbing.arrive());
    if (!stop) break;
    if (stop.covered) faults.push(`${stop.name} is out of sight when it has the focus`);
    else if (!stop.ringed && !await focusChangesPixels(tab, record, stop.surroundings)) faults.push(`${stop.name} does not show the focus`);
  }
  const missed = await record.evaluate(tabbing => tabbing.finish());
  return [...faults, ...missed.map(name => `Tab does not reach ${name}`)];
}

async function savePictures(tab, name) {
  const fullPage = await tab.locator(':modal').count() === 0;
  await tab.evaluate(() => globalThis.scrollTo(0, 0)); // Or the sticky header would be drawn halfway down.
  for (const colorScheme of ['light', 'dark']) {
    await tab.emulateMedia({ colorScheme });
    await tab.screenshot({ path: path.join(process.env.SCREENSHOTS, `${name}-${colorScheme}.png`), fullPage });
  }
}

/**
 * Describes what is wrong with the page, and leaves it as it was. An open modal dialog stands for the page.
 * @param {string} name Of the page and its state, for the pictures' files.
 * @returns {Promise<string[]>}
 */
export async function faultsOf(name, tab = page) {
  const faults = [];
  const size = tab.viewportSize();
  for (const [viewport, colorScheme] of [[phone, 'dark'], [desktop, 'light']]) {
    await tab.setViewportSize(viewport);
    await tab.evaluate(() => new Promise(resolve => globalThis.requestAnimationFrame(resolve)));
    if (process.env.SCREENSHOTS) await savePictures(tab, `${name}-${viewport.width}`);
    await tab.emulateMedia({ colorScheme });
    const found = [...await tab.evaluate(layoutFaults), ...await axeFaults(tab)];
    if (viewport === desktop) found.push(...await keyboardFaults(tab));
    faults.push(...found.map(fault => `${name}, ${viewport.width} px, ${colorScheme}: ${fault}`));
  }
  await tab.setViewportSize(size);
  return faults;
}

/**
 * Fails if anything is wrong with the page. Call it once the page has settled.
 * @param {string} name Of the page and its state, as "loadout-empty".
 */
export async function inspect(name, tab = page) {
  const faults = await faultsOf(name, tab);
  assert(faults.length === 0, faults.join('\n'));
}
