// Usage: node board.js URL...
// Opens the example board at each address, and prints a JSON list of what it shows and what it requested.
// Where a slot was refused for the total, it then unloads the first and retries that one, and prints that too.
// If SCREENSHOTS names a folder, it saves a picture of each there.
import path from 'node:path';
import { launchChromium } from './chromium.js';

// A page under this name is on loopback, and yet is not a secure context.
const browser = await launchChromium({ webgl: true, args: ['--host-resolver-rules=MAP game.test 127.0.0.1', '--no-proxy-server'] });

// Runs in the page. While a clip plays, the board would draw without a pause. So its frames wait for drawFrame, or two seconds.
function rationFrames() {
  const request = requestAnimationFrame;
  const waiting = [];
  globalThis.requestAnimationFrame = callback => waiting.push(callback);
  globalThis.drawFrame = () => new Promise(resolve => request(time => {
    resolve();
    for (const callback of waiting.splice(0)) callback(time);
  }));
  const now = () => globalThis.drawFrame().then(later);
  const later = () => setTimeout(now, 2000);
  later();
}

// Runs in the page. The toadstool's cap is the only strong red on the board.
async function look(png) {
  const image = await createImageBitmap(new Blob([Uint8Array.from(atob(png), c => c.charCodeAt(0))]));
  const context = new OffscreenCanvas(image.width, image.height).getContext('2d');
  context.drawImage(image, 0, 0);
  const { data } = context.getImageData(0, 0, document.querySelector('canvas').clientWidth, image.height);
  let redPixels = 0;
  for (let at = 0; at < data.length; at += 4) redPixels += data[at] > 100 && data[at] > 2 * data[at + 1] && data[at] > 2 * data[at + 2];
  const texts = selector => Array.from(document.querySelectorAll(selector), element => element.innerText);
  return { redPixels, secure: isSecureContext, slots: texts('li'), labels: texts('#stage span'), status: texts('[role=status]')[0],
    drawn: texts('#drawn')[0] };
}

try {
  const views = [];
  for (const url of process.argv.slice(2)) {
    const page = await browser.newPage({ viewport: { width: 1100, height: 700 } });
    page.setDefaultTimeout(120_000);
    await page.addInitScript(rationFrames);
    const artifacts = [];
    page.on('request', request => artifacts.push(...(request.url().match(/(?<=artifacts\/)\w+/) ?? [])));
    const crashed = new Promise((_, reject) => page.on('pageerror', reject));
    const record = async () => {
      await Promise.race([crashed, page.waitForSelector('ol[aria-busy=false]')]);
      await page.evaluate(() => globalThis.drawFrame());
      const png = await page.screenshot(process.env.SCREENSHOTS ? { path: path.join(process.env.SCREENSHOTS, `board-${views.length}.png`) } : {});
      views.push({ ...(await page.evaluate(look, png.toString('base64'))), artifacts: artifacts.splice(0) });
    };
    await page.goto(url);
    await record();
    const overTotal = page.locator('li', { hasText: 'bring the total' });
    if (await overTotal.count()) {
      await page.getByRole('button', { name: 'Unload' }).first().click();
      await overTotal.getByRole('button').click();
      await record();
    }
    await page.close();
  }
  console.log(JSON.stringify(views));
} finally {
  await browser.close();
}
