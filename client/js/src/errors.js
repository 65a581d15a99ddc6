/** @import { Budget, Refusal, Slot } from './schema.js' */

/** Says why an asset was not loaded. Its subclasses are the causes that a game tells apart. */
export class LoadError extends Error {
  /**
   * @param {Refusal | 'MALFORMED' | 'DENIED' | 'NETWORK' | 'DAMAGED'} reason
   * @param {string} message
   * @param {ErrorOptions} [options]
   */
  constructor(reason, message, options) {
    super(message, options);
    this.name = 'LoadError';
    this.reason = reason;
  }
}

/** The asset is over a budget at every level of detail. Its body was never requested. */
export class TooDetailedError extends LoadError {
  /** @param {Slot} slot */
  constructor(slot) {
    super(/** @type {Refusal} */ (slot.reason), slot.message);
    this.name = 'TooDetailedError';
    this.exceeded = /** @type {keyof Budget} */ (slot.exceeded);
    this.figure = Number(slot.figure);
    this.limit = Number(slot.limit);
  }
}

/** The host did not answer, broke off, or is in trouble. Loading again later may work. */
export class NetworkError extends LoadError {
  /**
   * @param {string} message
   * @param {ErrorOptions & {status?: number, retryAfter?: number}} [options]
   */
  constructor(message, options) {
    super('NETWORK', message, options);
    this.name = 'NetworkError';
    /** The HTTP status, if there was an answer. */
    this.status = options?.status;
    /** The milliseconds that the host asked for. */
    this.retryAfter = options?.retryAfter;
  }
}

/** The body does not have the size or the hash that the manifest gives. */
export class IntegrityError extends LoadError {
  /** @param {string} message */
  constructor(message) {
    super('DAMAGED', message);
    this.name = 'IntegrityError';
  }
}

/** @param {Slot} slot One that does not fit. */
export function refusalOf(slot) {
  return slot.exceeded ? new TooDetailedError(slot) : new LoadError(/** @type {Refusal} */ (slot.reason), slot.message);
}
