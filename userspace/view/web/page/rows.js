// SPDX-License-Identifier: GPL-2.0
/**
 * @file How a map wraps the arena into rows.
 *
 * A lecture's ten blocks may sit in an arena of 64M, so rows that stay empty throughout the run are
 * left out. What is left is the same at every step, and a block never moves on the screen.
 */
import { ExtentKind } from "page/abi.js";
import { pow2Up } from "page/math.js";

const MAX_GRAINS = 1 << 20;
/** Up to this size, free space is part of the lesson, and all of it is drawn. */
const WHOLE_ARENA = 8192;

export class Rows {
	/** @param {Recording} recording */
	constructor({ history, size }) {
		const grain = Math.max(16, pow2Up(size / MAX_GRAINS));
		const busy = new Uint8Array(Math.ceil(size / grain) + 1);

		this.smallestBlock = size;
		for (let id = 2; id <= history.count; id++) {
			const kind = history.tag[id] & 7;

			if (kind === ExtentKind.FREE || kind === ExtentKind.UNUSABLE) continue;
			const end = (history.offset[id] + history.size[id]) / grain;

			for (let at = Math.floor(history.offset[id] / grain); at < end; at++)
				busy[at] = 1;
			if (kind === ExtentKind.LIVE)
				this.smallestBlock = Math.min(this.smallestBlock, history.size[id]);
		}
		if (size <= WHOLE_ARENA || !busy.includes(1)) busy.fill(1, 0, -1);

		/** @type {[number, number][]} The stretches that are ever in use. */
		this.stretches = [];
		for (let start = 0, end = 0; (start = busy.indexOf(1, end)) >= 0;) {
			end = busy.indexOf(0, start);
			this.stretches.push([start * grain, Math.min(end * grain, size)]);
		}
		/** @type {{row: number, first: number}[]} Each run of rows: its place, and its first's in the arena. */
		this.runs = [];
		this.count = 0;
		this.bytes = 0;
	}

	/**
	 * Returns how many rows that makes.
	 * @param {number} bytes in a row
	 */
	wrap(bytes) {
		let next = -1;

		[this.bytes, this.runs, this.count] = [bytes, [], 0];
		for (const [start, end] of this.stretches) {
			const first = Math.max(Math.floor(start / bytes), next);

			if (first > next) this.runs.push({ row: this.count, first });
			next = Math.ceil(end / bytes);
			this.count += next - first;
		}
		return this.count;
	}

	/** Where a row starts in the arena. @param {number} row */
	offsetOf(row) {
		const run = this.runs.findLast((each) => each.row <= row) ?? this.runs[0];

		return (run.first + row - run.row) * this.bytes;
	}

	/** The row that holds an offset, or else the last before it. @param {number} offset */
	rowOf(offset) {
		const wanted = Math.floor(offset / this.bytes);
		const index = this.runs.findLastIndex((each) => each.first <= wanted);

		if (index < 0) return 0;
		const { row, first } = this.runs[index];
		const end = this.runs[index + 1]?.row ?? this.count;

		return Math.min(row + wanted - first, end - 1);
	}
}
