// Takes files and folders, and sends each model in them to be baked.
import { fill, h, href, keepingFocus } from './dom.js';
import { newDraft } from './draft.js';
import { count } from './format.js';
import { jobList } from './job-list.js';
import { lookUp, startsOf } from './names.js';
import { may, session } from './session.js';
import { described, givenIn } from './settings.js';
import { mark, watchEvents } from './watches.js';
import { assetLink, heading, notice, panel } from './widgets.js';

/** @typedef {import('./types.js').Standing} Standing */

const lead = 'Each model is welded, reduced and baked to fit its profile.';

/** @type {Map<string, import('./draft.js').Draft>} By the assets that they are for, and the token's rights. */
const drafts = new Map();

session.addEventListener('signout', () => drafts.clear());

/** @param {import('./types.js').Visit} visit */
export async function uploadPage(visit) {
  const { service, query, signal } = visit;
  mark(0);
  if (!may(service, 'write')) {
    const refusal = notice('plain', 'Your token can only read. Uploading needs one with the write role.');
    return h('div', 'page', heading('Upload', lead), refusal, jobList(visit));
  }
  const assets = [...new Set(query.getAll('asset').filter(Boolean))];
  const targets = await lookUp(assets, signal);
  signal.throwIfAborted();
  const key = JSON.stringify([assets, service.prefixes]);
  const draft = drafts.get(key) ?? newDraft(service, targets);
  drafts.set(key, draft);
  draft.recheck();
  return h('div', 'page', assets.length > 0 ? versionsIntro(targets, signal) : intro(service), draft.element, jobList(visit, draft));
}

/** @param {import('./types.js').Service} service */
const intro = ({ prefixes }) => [
  heading('Upload', lead),
  prefixes.length > 0 && notice('plain', `Your token can use names that start with ${startsOf(prefixes)}.`),
];

/**
 * @param {Standing[]} targets
 * @param {AbortSignal} signal
 */
function versionsIntro(targets, signal) {
  const list = h('ul', 'targets', targets.map(target));
  watchEvents.addEventListener('ended', async () => {
    const now = await lookUp(targets.map(({ asset }) => asset), signal).catch(() => undefined);
    if (now) keepingFocus(list, () => fill(list, now.map(target)));
  }, { signal });
  const title = targets.length === 1 ? 'Upload a new version' : `Upload ${count(targets.length)} new versions`;
  return [
    heading(title, lead, h('a', { class: 'button', href: href('upload') }, 'Upload something else')),
    panel('To replace', list),
  ];
}

/** @param {Standing} standing */
function target({ asset, revision, filename, recipe, tags }) {
  if (revision === 0) return h('li', '', h('span', 'name', asset), h('p', 'aside', 'Nothing is published under this name yet.'));
  const facts = [`Revision ${revision}, from ${filename}`, ...described(givenIn(recipe)), ...tags.map(tag => `Tag: ${tag}`)];
  return h('li', '', assetLink(asset), h('p', 'aside', facts.join(' · ')));
}
