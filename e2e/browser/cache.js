// Usage: node cache.js SITE SERVER TOKEN SHA256
// From a page of SITE, with the browser's cache on, loads the asset "a" and prints as JSON how each step ended.
// Between two of them it posts to SITE's /expire, after which the signed URLs so far must be dead.
import { launchChromium } from './chromium.js';

const [site, ...args] = process.argv.slice(2);
const browser = await launchChromium({ args: ['--no-proxy-server'] });
try {
  const page = await browser.newPage();
  await page.goto(`${site}/client/js/`);
  console.log(JSON.stringify(await page.evaluate(async all => (await import('/e2e/browser/cache_steps.js')).steps(all), args)));
} finally {
  await browser.close();
}
