// Starts Chromium or Firefox, with none of the traffic that they would make by themselves.
import { execFileSync } from 'node:child_process';

const onPath = (...names) => execFileSync('sh', ['-c', names.map(name => `command -v ${name}`).join(' || ')]).toString().trim();

export const browsers = {
  chromium: async () => (await import('../chromium.js')).launchChromium(),

  // This channel is a stock Firefox, which Playwright drives by WebDriver BiDi. The package is an earlier playwright-core,
  // since 1.66 opens every context with emulation.setMediaFeaturesOverride, which Firefox ESR 153 does not have.
  firefox: async () => (await import('playwright-for-firefox')).firefox.launch({
    channel: 'moz-firefox',
    executablePath: process.env.FIREFOX || onPath('firefox-esr', 'firefox'),
    firefoxUserPrefs: {
      'app.update.disabledForTesting': true,
      'datareporting.healthreport.uploadEnabled': false,
      'datareporting.policy.dataSubmissionEnabled': false,
      'datareporting.usage.uploadEnabled': false,
      'browser.newtab.preload': false, // This and the next two spare processes, and so time.
      'dom.ipc.processPrelaunch.enabled': false,
      'fission.autostart': false,
      'network.captive-portal-service.enabled': false,
      'network.connectivity-service.enabled': false,
      // The tests use only 127.0.0.1. With no names and no proxy, whatever else Firefox might ask for goes nowhere.
      'network.dns.disabled': true,
      'network.proxy.type': 0,
      'network.trr.mode': 5,
    },
  }),
};
