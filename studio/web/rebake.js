// Bakes a stored source again, with other settings.
import { ApiError, assetPath, get } from './api.js';
import { forUpload } from './settings.js';
import { tenure } from './tenure.js';
import { watch } from './watches.js';

/** @typedef {import('./types.js').Job} Job */
/** @typedef {import('./types.js').Standing} Standing */

/**
 * Returns the tags for a job's next bake: those that its upload gave, or else the asset's as they are now.
 * @param {Job | undefined} job
 * @param {Standing} standing
 */
export function tagsFor(job, standing) {
  if (!job) return standing.tags;
  const wereGiven = job.tags.length > 0 && !job.inherited?.tags.length && !job.manifest && !job.batch;
  return wereGiven || standing.revision === 0 ? job.tags : standing.tags;
}

/**
 * Starts the bake. It inherits nothing, so that a setting which is left out is really cleared, and it replaces only the revision
 * that standing names.
 * @param {Job | undefined} job Whose source to bake. Without one, it is that of the published revision.
 * @param {Standing} standing
 * @param {import('./types.js').Settings} settings
 * @param {{sourceSha256: string, filename: string}} [source]
 * @returns {Promise<Job>}
 */
export async function rebake(job, standing, settings, source = job ?? standing) {
  const signal = tenure();
  const { words, recipe } = forUpload(settings);
  const body = recipe && new FormData();
  if (recipe) body?.append('recipe', recipe);
  const query = {
    ...words,
    stored: source.sourceSha256,
    filename: source.filename,
    tag: tagsFor(job, standing),
    reset: true,
    'expect-revision': standing.revision,
  };
  const started = await get(assetPath(standing.asset, 'source'), { method: 'PUT', query, body, signal }).catch(error => {
    const status = error instanceof ApiError && error.status;
    if (status === 404) throw new Error('the source is no longer stored: upload its file again');
    if (status === 409) throw new Error('another version of this asset is being baked, or has just been published: try again soon');
    throw error;
  });
  signal.throwIfAborted();
  watch(started);
  return started;
}
