// Usage: node run.js ORIGIN ENGINE PATH[#SECONDS]...
// Draws each GLB in three.js or Babylon.js, in Chromium. ORIGIN serves the repository and the files.
// It prints JSON: the views, the engine's lists of extensions, and whatever went wrong on the page.
import { launchChromium } from '../chromium.js';

const [origin, engine, ...files] = process.argv.slice(2);
const browser = await launchChromium({
  webgl: true,
  args: ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1', '--no-proxy-server'], // No request can leave this machine.
});
try {
  const page = await browser.newPage();
  /** @type {string[]} */
  const problems = [];
  page.on('console', message => message.type() === 'error' && problems.push(message.text()));
  page.on('pageerror', error => problems.push(error.message));
  await page.goto(`${origin}/e2e/browser/engines/`);
  const seen = await page.evaluate(async ({ engine, files }) => {
    const { view, supported } = await import(`/e2e/browser/engines/${engine}.js`);
    const views = [];
    for (const [url, seconds = 0] of files.map(file => file.split('#'))) views.push(await view(url, Number(seconds)));
    return { views, supported: await supported() };
  }, { engine, files });
  console.log(JSON.stringify({ ...seen, problems }));
} finally {
  await browser.close();
}
