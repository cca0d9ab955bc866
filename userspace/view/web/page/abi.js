// SPDX-License-Identifier: GPL-2.0
/** @file The records of uapi/alloclab.h as the page holds them. The build makes enums.js. */
import { ExtentKind } from "page/enums.js";

export * from "page/enums.js";

/** No block, and nil. */
export const NONE = -1;

/** @param {Extent} extent */
export const isLive = ({ kind }) => kind === ExtentKind.LIVE;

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
