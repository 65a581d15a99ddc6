// Turns the fixes that a failure carries into offers that the user's token can take up.
import { may } from './session.js';
import { allSettings, differences, givenIn, laidOver, settingNamed, worded } from './settings.js';

/** @typedef {import('./types.js').Settings} Settings */

/** Only an admin's recipe may have more of these than its profile. */
const capped = ['maxFaces', 'maxBytes', 'maxGpuBytes', 'maxTextureSize', 'maxVoxels'];

/**
 * Returns the changes of settings that may let a failed job succeed, each with the whole recipe that it gives.
 * @param {import('./types.js').Job} job
 * @param {import('./types.js').Service} service
 * @returns {{label: string, settings: Settings}[]}
 */
export function offersFor(job, service) {
  const own = givenIn(job.recipe);
  const profile = /** @type {Settings | undefined} */ (
    service.profiles.find(({ profile }) => profile.toLowerCase() === String(own.profile ?? 'game').toLowerCase()));
  const resolved = laidOver(profile ?? {}, { ...own, ...own.faces && { maxFaces: own.faces } });
  return (job.failure?.fixes ?? []).flatMap(fix => {
    const set = givenIn(fix.set);
    for (const name of capped.filter(name => name in set)) {
      if (!may(service, 'admin') && profile) set[name] = Math.min(Number(set[name]), Number(profile[name]));
      if (Number(set[name]) <= Number(resolved[name])) delete set[name];
    }
    const settings = laidOver(own, set);
    for (const name of fix.clear) delete settings[name];
    return differences(own, settings).length > 0 ? [{ label: labelOf(own, set, fix.clear), settings }] : [];
  });
}

const rulesIn = (/** @type {Settings} */ { rules = [] }) => [rules].flat().length;

/**
 * @param {Settings} own
 * @param {Settings} set
 * @param {string[]} cleared
 */
function labelOf(own, set, cleared) {
  if (set.allow) return 'Accept the loss';
  if (set.rules || cleared.includes('rules')) return rulesIn(own) - rulesIn(set) === 1 ? 'Remove the rule' : 'Remove those rules';
  const steps = [
    ...allSettings.filter(({ name }) => name in set).map(setting => set[setting.name] === true
      ? `turn on “${setting.label}”`
      : `${capped.includes(setting.name) ? 'raise' : 'set'} “${setting.label}” to ${worded(setting, set[setting.name])}`),
    ...cleared.map(name => `clear “${settingNamed(name)?.label ?? name}”`),
  ];
  return steps.join(', ').replace(/^./, first => first.toUpperCase());
}
