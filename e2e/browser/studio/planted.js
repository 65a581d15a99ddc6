// Plants one fault of each kind in the sign-in page, and sees that inspect.js names them all.
import assert from 'node:assert/strict';
import { page, role } from './harness.js';
import { faultsOf } from './inspect.js';

const styled = (locator, style) => locator.evaluate((element, style) => void Object.assign(element.style, style), style);

export async function findsPlantedFaults() {
  await styled(page.locator('.lead'), { marginTop: '-40px' });
  await styled(page.locator('.choice'), { marginTop: '-40px' });
  await styled(role('heading', 'Sign in to the studio'), { width: '150px', overflow: 'hidden', whiteSpace: 'nowrap' });
  await styled(role('button', 'Sign in'), { width: '20px', outline: 'none' });
  await styled(page.locator('.bar'), { minWidth: '500px' });
  await styled(page.locator('.field span'), { color: 'light-dark(#000, #333)' });
  await page.locator('.brand').evaluate(link => link.setAttribute('tabindex', '-1'));
  await page.getByLabel('Token').evaluate(input => input.setAttribute('placeholder', 'Far too long to be read. '.repeat(4)));

  const faults = await faultsOf('planted');
  for (const fault of [
    /the text "Whoever runs.*" overlaps the text "Sign in to the studio"/,
    /the input "Token" overlaps the text "Remember me/,
    /the text "Sign in to the studio" is clipped/,
    /the text "Far too long.*" is clipped in the input "Token"/,
    /the text "Sign in" spills out of its box/,
    /360 px.*<html> scrolls sideways, by 140 px/,
    /dark: axe's color-contrast: <span.*>Token/,
    /the button "Sign in" does not show the focus/,
    /Tab does not reach the a "voxkiln"/,
  ]) assert.match(faults.join('\n'), fault);
}
