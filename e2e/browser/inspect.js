// Usage: node inspect.js FILE[?variant=NAME][&seconds=N]...
// Prints a JSON list of what the Khronos validator, and three.js in Chromium, make of each file.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import validator from 'gltf-validator';
import { launchChromium } from './chromium.js';

const root = path.join(import.meta.dirname, '../..');
const imports = { three: '/node_modules/three/build/three.module.js', 'three/addons/': '/node_modules/three/examples/jsm/' };
const requests = process.argv.slice(2).map(argument => argument.split('?'));
const files = requests.map(([file]) => file);

const browser = await launchChromium({ webgl: true });
try {
  const page = await browser.newPage();
  // Every request is answered from disk, so there is no server.
  await page.route('**/*', route => {
    const [, first, second] = new URL(route.request().url()).pathname.split('/');
    if (first === '') return route.fulfill({ contentType: 'text/html', body: `<script type="importmap">${JSON.stringify({ imports })}</script>` });
    return route.fulfill({ path: first === 'models' ? files[second] : path.join(root, new URL(route.request().url()).pathname) });
  });
  await page.goto('http://localhost/');
  const results = [];
  for (const [index, file] of files.entries()) {
    if (file.endsWith('.vox')) {
      results.push(await page.evaluate(async url => (await import('/e2e/browser/view.js')).viewVoxels(url), `/models/${index}`));
      continue;
    }
    const { issues } = await validator.validateBytes(readFileSync(file));
    const request = { url: `/models/${index}`, ...Object.fromEntries(new URLSearchParams(requests[index][1])) };
    const seen = await page.evaluate(async own => (await import('/e2e/browser/view.js')).view(own), request);
    results.push({ ...seen, errors: issues.messages.filter(m => m.severity === 0).map(m => `${m.code} at ${m.pointer}`) });
  }
  console.log(JSON.stringify(results));
} finally {
  await browser.close();
}
