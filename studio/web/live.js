// Keeps up with what changes on the service, through dropped connections.
import { ApiError, request } from './api.js';

/** @typedef {import('./types.js').Job} Job */

/** @param {Job} job */
export const isOpen = job => job.state === 'queued' || job.state === 'running';

/**
 * @param {number} milliseconds
 * @returns {Promise<void>}
 */
export const pause = milliseconds => new Promise(resolve => setTimeout(resolve, milliseconds));

/**
 * Runs step at intervals while the tab is shown, until it returns false or the signal aborts.
 * @param {() => Promise<boolean | void>} step
 * @param {AbortSignal} signal
 */
export async function poll(step, signal) {
  for (;;) {
    await pause(1500);
    if (signal.aborted || (!document.hidden && await step() === false)) return;
  }
}

/**
 * Reports each change of a job, and returns it once it has ended.
 * @param {Job} job
 * @param {(job: Job) => void} changed
 * @param {AbortSignal} signal
 */
export async function follow(job, changed, signal) {
  while (isOpen(job)) {
    try {
      for await (job of events(await request(`/v1/jobs/${job.id}/events`, { signal }))) changed(job);
    } catch (error) {
      if (signal.aborted || (error instanceof ApiError && !error.passing)) throw error;
    }
    if (isOpen(job)) await pause(1500);
  }
  return job;
}

/**
 * @param {Response} response
 * @returns {AsyncGenerator<Job>}
 */
async function* events(response) {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = '';
  for (let chunk; (chunk = await reader?.read()) && !chunk.done;) {
    const lines = (rest + chunk.value).split('\n');
    rest = lines.pop() ?? '';
    for (const line of lines) if (line.startsWith('data: ')) yield JSON.parse(line.slice('data: '.length));
  }
}
