// SPDX-License-Identifier: GPL-2.0
/** @file The numbers of uapi/alloclab.h that appear on the tapes. */

/** No block, and nil. */
export const NONE = -1;

export const Kind = {
	FREE: 0,
	LIVE: 1,
	METADATA: 2,
	CACHED: 3,
	QUARANTINE: 4,
	DEAD: 5,
	UNUSABLE: 6,
};
export const Group = { LIST: 0, ORDER: 1, CLASS: 2, BIN: 3, CHUNK: 4, CACHE: 5, SPACE: 6 };
export const Colour = { WHITE: 0, GREY: 1, BLACK: 2 };
export const Status = { OK: 0, NO_MEMORY: 1 };
export const IDLE = 0;

export const Type = {
	ALLOC: 1,
	FREE: 2,
	REALLOC: 3,
	FAIL: 4,
	REJECT: 5,
	RECLAIM: 6,
	SPLIT: 7,
	MERGE: 8,
	SLAB_GROW: 9,
	SLAB_SHRINK: 10,
	REFILL: 11,
	DRAIN: 12,
	PHASE: 13,
	MARK: 14,
	COPY: 15,
	COUNT: 16,
	EDGE: 17,
};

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
