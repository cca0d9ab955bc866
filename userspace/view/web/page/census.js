// SPDX-License-Identifier: GPL-2.0
/** @file One pass over a heap, for all that the legend and the structure views count. */
import { Kind } from "page/abi.js";
import { INKS, INK_OF_TAG, Ink } from "page/inks.js";

/** @import { Heap } from "page/heap.js" */

/**
 * The extents that are filed together: in one order, class, bin or list.
 * @typedef {object} Tally
 * @property {number} kind
 * @property {number} group
 * @property {number} live
 * @property {number} free
 * @property {number} bytes
 * @property {number} first the index of the lowest
 * @property {number[]} someFree the indices of the lowest free ones
 */

/** @typedef {ReturnType<typeof takeCensus>} Census */

const SOME = 12;

/** @param {Heap} heap */
export function takeCensus({ history, ids, count }) {
	/** @type {Map<number, Tally>} */
	const tallies = new Map();
	const bytes = new Float64Array(INKS.length);
	let [blocks, largestFree, lastKey] = [0, 0, -1];
	/** @type {Tally | undefined} */
	let tally;

	for (let i = 0; i < count; i++) {
		const id = ids[i];
		const tag = history.tag[id];
		const size = history.size[id];
		const key = history.group[id] * 8 + ((tag >> 3) & 7);

		if (key !== lastKey) tally = tallies.get((lastKey = key));
		if (!tally) {
			tally = {
				kind: key % 8,
				group: history.group[id],
				live: 0,
				free: 0,
				bytes: 0,
				first: i,
				someFree: [],
			};
			tallies.set(key, tally);
		}
		tally.bytes += size;
		bytes[INK_OF_TAG[tag]] += size;
		if ((tag & 7) === Kind.LIVE) {
			const wasted = size - history.used(id);

			bytes[INK_OF_TAG[tag]] -= wasted;
			bytes[Ink.WASTED] += wasted;
			tally.live++;
			blocks++;
		} else if ((tag & 7) === Kind.FREE) {
			if (tally.free++ < SOME) tally.someFree.push(i);
			if (size > largestFree) largestFree = size;
		}
	}
	const sorted = [...tallies.values()].sort((a, b) => a.group - b.group);

	return {
		bytes,
		blocks,
		largestFree,
		/** @param {number} kind */
		filed: (kind) => sorted.filter((each) => each.kind === kind),
	};
}
