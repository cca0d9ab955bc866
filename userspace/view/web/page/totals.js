// SPDX-License-Identifier: GPL-2.0
/** @file One pass over a heap, for all that the legend and the structure views count. */
import { ExtentKind } from "page/abi.js";
import { FILLS, FILL_OF_TAG, Fill } from "page/fills.js";

/**
 * The extents of one group: an order, a class, a bin or a list.
 * @typedef {object} GroupTotal
 * @property {number} kind
 * @property {number} group
 * @property {number} live
 * @property {number} free
 * @property {number} bytes
 * @property {number} first the index of the lowest
 * @property {number[]} someFree the indices of the lowest free ones
 */

const SOME = 12;

/** @param {Heap} heap */
export function totalsOf({ history, ids, count }) {
	/** @type {Map<number, GroupTotal>} */
	const groups = new Map();
	const bytes = new Float64Array(FILLS.length);
	let [blocks, largestFree, lastKey] = [0, 0, -1];
	/** @type {GroupTotal | undefined} */
	let total;

	for (let i = 0; i < count; i++) {
		const id = ids[i];
		const tag = history.tag[id];
		const size = history.size[id];
		const key = history.group[id] * 8 + ((tag >> 3) & 7);

		if (key !== lastKey) total = groups.get((lastKey = key));
		if (!total) {
			const [kind, group] = [key % 8, history.group[id]];

			total = { kind, group, live: 0, free: 0, bytes: 0, first: i, someFree: [] };
			groups.set(key, total);
		}
		total.bytes += size;
		bytes[FILL_OF_TAG[tag]] += size;
		if ((tag & 7) === ExtentKind.LIVE) {
			const wasted = size - history.used(id);

			bytes[FILL_OF_TAG[tag]] -= wasted;
			bytes[Fill.WASTED] += wasted;
			total.live++;
			blocks++;
		} else if ((tag & 7) === ExtentKind.FREE) {
			if (total.free++ < SOME) total.someFree.push(i);
			if (size > largestFree) largestFree = size;
		}
	}
	const sorted = [...groups.values()].sort((a, b) => a.group - b.group);

	return {
		bytes,
		blocks,
		largestFree,
		/** @param {number} kind */
		groupsOf: (kind) => sorted.filter((each) => each.kind === kind),
	};
}
