export { IntegrityError, LoadError, NetworkError, TooDetailedError } from './errors.js';
export { Loader } from './loader.js';

/** @typedef {import('./schema.js').Artifact} Artifact */
/** @typedef {import('./schema.js').Budget} Budget */
/** @typedef {import('./schema.js').Item} Item */
/** @typedef {import('./schema.js').Manifest} Manifest */
/** @typedef {import('./schema.js').Plan} Plan */
/** @typedef {import('./schema.js').Slot} Slot */
/** @typedef {import('./schema.js').Totals} Totals */
/** @typedef {import('./loader.js').LoaderOptions} LoaderOptions */
/** @typedef {import('./loader.js').LoadOptions} LoadOptions */
/** @typedef {import('./loader.js').Model} Model */
/** @typedef {import('./loader.js').Outcome} Outcome */
/** @typedef {import('./loader.js').Progress} Progress */
