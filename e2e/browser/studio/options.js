// Finds the fields of the recipe's form.
import { page } from './harness.js';

/** Returns the field with a label, once the groups that hold it have been opened as a user would. */
export async function option(label) {
  const field = page.getByLabel(label, { exact: true });
  await field.waitFor({ state: 'attached' });
  const closed = page.locator('details:not([open])').filter({ has: field });
  while (await closed.count() > 0) await closed.first().locator('> summary').click();
  return field;
}

/** Types, chooses or ticks the value of each field, by its label. */
export async function set(values) {
  for (const [label, value] of Object.entries(values)) {
    const field = await option(label);
    if (typeof value === 'boolean') await field.setChecked(value);
    else if (await field.evaluate(control => control.tagName === 'SELECT')) await field.selectOption({ label: value });
    else await field.fill(value);
  }
}
