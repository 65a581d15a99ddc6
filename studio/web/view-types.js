// What the viewer's files pass to each other. proto/voxkiln/v1/views.proto describes the service's messages.

/**
 * @typedef {{x: number, y: number, radius: number}} Window A square on the camera's plane, in metres.
 * @typedef {{clip?: string, namesakes?: number, seconds?: number, morphTarget?: number, bend?: number}} Pose
 * @typedef {{from: string, percent: number}} Cut
 * @typedef {{name: string, namesakes: number, seconds: number}} Clip
 * @typedef {{material: string, slot: string, width: number, height: number, format: string, sizeBytes: number}} Image
 * @typedef {View & {bitmap: ImageBitmap, asked?: Window}} Strip A view, with the window of its shot.
 * @typedef {{shot: Shot, views: string[], spare?: boolean}} Wish A spare one is drawn when nothing else is.
 * @typedef {{job?: import('./types.js').Job, error?: unknown}} Wait
 * @typedef {{image: CanvasImageSource, left: number, top: number, side: number, window: Window}} Frame A square of an image.
 * @typedef {{whole: Frame, close?: Frame, caption: string}} Picture The close-up is drawn in place of what it covers.
 */

/**
 * @typedef {object} Shot
 * @property {number} [level]
 * @property {string} [variant]
 * @property {Pose} [pose]
 * @property {boolean} [play]
 * @property {number} [turn]
 * @property {Cut} [cut]
 * @property {Window} [window]
 * @property {number} [part]
 * @property {number} [image]
 */

/**
 * @typedef {object} View
 * @property {string} name
 * @property {string} sha256
 * @property {number} frames
 * @property {number} side
 * @property {number} [scalePercent]
 * @property {Window[]} windows
 * @property {number[]} seconds
 * @property {Clip[]} clips
 * @property {string[]} variants
 * @property {number[]} sizeMetres
 * @property {Image[]} images
 */

/**
 * What someone has chosen to see.
 * @typedef {object} Choices
 * @property {string} view What is to the right of the divider.
 * @property {number} level
 * @property {number} turn
 * @property {string} [variant]
 * @property {Cut} [cut]
 * @property {Pose} [pose]
 * @property {boolean} held Whether the pose is being turned, rather than played or stepped through.
 * @property {boolean} playing
 * @property {boolean} beside
 * @property {number} [part]
 * @property {number} image
 * @property {boolean} uvs
 */

export {};
