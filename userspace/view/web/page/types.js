// SPDX-License-Identifier: GPL-2.0
/**
 * @file The types that the other files name in their comments, for the type checker. The records
 * come first: they are those of uapi/alloclab.h, as the page holds them.
 */

/**
 * @typedef {object} Extent
 * @property {number} offset
 * @property {number} size
 * @property {number} kind
 * @property {number} groupKind
 * @property {number} group
 * @property {number} colour
 * @property {number} requested
 * @property {number} made the step that allocated it, or 0 if that is unknown
 * @property {number} refs
 * @property {number} count
 */

/**
 * @typedef {object} HeapEvent
 * @property {number} type
 * @property {number} detail
 * @property {number} offset
 * @property {number} size
 * @property {number} requested
 * @property {number} other
 */

/** @typedef {{from: number, slot: number, to: number}} Edge `from` is NONE for a root. */
/** @typedef {{offset: number, size: number}} Span */
/** @typedef {{kind: number, group: number, blockSize: number, slabSize: number}} GroupInfo */
/** @typedef {{width: number, height: number}} Area In rem. */

/** @typedef {import("page/frame.js").Frame} Frame */
/** @typedef {import("page/totals.js").GroupTotal} GroupTotal */
/** @typedef {import("page/heap.js").Heap} Heap */
/** @typedef {import("page/map.js").HeapMap} HeapMap */
/** @typedef {import("page/reader.js").Reader} Reader */
/** @typedef {import("page/recording.js").Recording} Recording */
/** @typedef {import("page/run.js").Run} Run */
/** @typedef {import("page/timeline.js").Timeline} Timeline */
/** @typedef {import("page/zoom.js").Zoom} Zoom */
