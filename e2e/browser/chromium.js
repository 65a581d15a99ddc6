// Starts Chromium: the one on PATH, or the one that CHROMIUM names.
import { execFileSync } from 'node:child_process';
import process from 'node:process';
import { chromium } from 'playwright-core';

// WebGL is drawn in software. So is the page, but directly, which is several times quicker than through that.
const drawing = ['--use-angle=swiftshader', '--enable-unsafe-swiftshader', '--disable-gpu-compositing', '--disable-gpu-rasterization'];

const unwanted = [
  // The toolbar and the address bar are web pages too, which each window would load and keep up to date.
  'InitialWebUI', 'PreloadTopChromeWebUI', 'WebUIOmniboxAimPopup', 'WebUIOmniboxFullPopup', 'WebUIOmniboxPopup', 'WebUIReloadButton',
  'SpareRendererForSitePerProcess',
  // Chromium heeds only the last such list, so these repeat Playwright's.
  'AimEnabled', 'AvoidCorsURLLoaderRestartOnRedirect', 'AvoidUnnecessaryBeforeUnloadCheckSync', 'DestroyProfileOnBrowserClose',
  'HttpsFirstBalancedModeAutoEnable', 'HttpsUpgrades', 'LensOverlay', 'MediaRouter', 'NetworkTimeServiceQuerying', 'OptimizationHints',
  'PaintHolding', 'PreconnectToSearch', 'SuppressFullscreenFromUnfocusedView', 'TcpPortRandomizationWin', 'ThirdPartyStoragePartitioning',
];

const always = ['--disable-background-networking', '--disable-component-update', `--disable-features=${unwanted.join()}`];

/**
 * @param {{webgl?: boolean, args?: string[]}} options
 * @returns {Promise<import('playwright-core').Browser>}
 */
export function launchChromium({ webgl = false, args = [] } = {}) {
  return chromium.launch({
    executablePath: process.env.CHROMIUM || execFileSync('sh', ['-c', 'command -v chromium']).toString().trim(),
    args: [...always, ...webgl ? drawing : ['--disable-gpu'], ...args],
  });
}
