// SPDX-License-Identifier: GPL-2.0
/**
 * @file Every extent that a recording's heap ever had, with the steps at which it came and went.
 *
 * The heap at any step is then those extents that were alive at it: one pass, with no checkpoints
 * and no undoing, however far the reader jumps. Extents are numbers into columns, since there can
 * be millions.
 */
import { ExtentKind } from "page/abi.js";

/** Numbers beyond the recorded ones, for extents that exist only within a request. */
const SCRATCH = 1 << 16;
const NEVER = 0xffffffff;

export class History {
	/**
	 * @param {Reader} reader of the splices; see web/snapshot.h
	 * @param {number} count of the extents in them
	 * @param {number} steps
	 * @param {{size: number, collected: boolean}} arena
	 */
	constructor(reader, count, steps, { size, collected }) {
		const capacity = count + 1 + SCRATCH;

		this.count = count;
		this.collected = collected;
		this.offset = new Float64Array(capacity);
		this.size = new Float64Array(capacity);
		this.requested = new Float64Array(capacity);
		this.group = new Float64Array(capacity);
		/** kind | groupKind << 3 | colour << 6 */
		this.tag = new Uint8Array(capacity);
		this.made = new Uint32Array(capacity);
		this.refs = new Uint32Array(collected ? capacity : 0);
		this.counts = new Uint32Array(collected ? capacity : 0);

		/** For each step: where its latest splice starts, and the totals of its live blocks. */
		this.anchor = new Float64Array(steps + 1);
		this.live = new Float64Array(steps + 1);
		this.granted = new Float64Array(steps + 1);

		/** Any extents alive together are in address order here. */
		this.order = new Uint32Array(count);
		this.born = new Uint32Array(count);
		this.died = new Uint32Array(count);
		// Extent 1, the whole arena, is not recorded. It lasts if the empty heap is just like it.
		this.size[1] = size;
		this.#replay(reader, steps);
	}

	/**
	 * `next` and `previous` link the extents now alive. `after` links all there have been: the new
	 * go just behind the first that they replace, which keeps them in order with no sort.
	 * @param {Reader} reader
	 * @param {number} steps
	 */
	#replay(reader, steps) {
		const links = () => new Uint32Array(this.count + 2);
		const [next, previous, after, born] = [links(), links(), links(), links()];
		const died = links().fill(NEVER);
		const carried = [this.anchor, this.live, this.granted];
		let newest = 1;

		for (let step = 0; step <= steps; step++) {
			if (step) for (const column of carried) column[step] = column[step - 1];
			for (let gone = reader.number(); gone; gone = reader.number()) {
				const first = newest + 1 - reader.number();
				const behind = after[first];
				let [left, right] = [previous[first], first];
				let offset = this.offset[first];

				this.anchor[step] = offset;
				for (; gone; gone--, right = next[right]) {
					died[right] = step;
					this.#total(right, step, -1);
				}
				after[first] = newest + 1;
				for (let come = reader.number(); come; come--) {
					offset += this.#read(reader, ++newest, offset, step);
					born[newest] = step;
					after[newest] = newest + 1;
					previous[newest] = left;
					left = next[left] = newest;
				}
				after[newest] = behind;
				next[left] = right;
				previous[right] = left;
			}
		}
		for (let id = 1, i = 0; id; id = after[id], i++) {
			this.order[i] = id;
			this.born[i] = born[id];
			this.died[i] = died[id];
		}
	}

	/**
	 * @param {number} id
	 * @param {number} step
	 * @param {number} sign
	 */
	#total(id, step, sign) {
		if ((this.tag[id] & 7) !== ExtentKind.LIVE) return;
		this.live[step] += sign * this.used(id);
		this.granted[step] += sign * this.size[id];
	}

	/**
	 * Returns the extent's size.
	 * @param {Reader} reader
	 * @param {number} id
	 * @param {number} offset
	 * @param {number} step
	 */
	#read(reader, id, offset, step) {
		this.offset[id] = offset;
		this.tag[id] = reader.number();
		this.size[id] = reader.number();
		this.group[id] = reader.number();
		if ((this.tag[id] & 7) === ExtentKind.LIVE) {
			this.requested[id] = reader.number();
			this.made[id] = step - reader.number();
			const refs = reader.number();
			const count = reader.number();

			if (this.collected) [this.refs[id], this.counts[id]] = [refs, count];
			this.#total(id, step, 1);
		}
		return this.size[id];
	}

	/**
	 * A live block's bytes that are not wasted. An object needs its header and its slots too.
	 * @param {number} id
	 */
	used(id) {
		return this.collected ? this.size[id] : Math.min(this.requested[id], this.size[id]);
	}

	/**
	 * Writes the extents alive at a step into `ids`, by address, and returns how many.
	 * @param {number} step
	 * @param {Uint32Array} ids
	 */
	aliveAt(step, ids) {
		const { order, born, died } = this;
		let count = 0;

		for (let i = 0; i < order.length; i++) {
			if (born[i] <= step && step < died[i]) ids[count++] = order[i];
		}
		return count;
	}

	/**
	 * @param {number} id
	 * @returns {Extent}
	 */
	get(id) {
		return {
			offset: this.offset[id],
			size: this.size[id],
			kind: this.tag[id] & 7,
			groupKind: (this.tag[id] >> 3) & 7,
			group: this.group[id],
			colour: this.tag[id] >> 6,
			requested: this.requested[id],
			made: this.made[id],
			refs: this.refs[id] ?? 0,
			count: this.counts[id] ?? 0,
		};
	}

	/**
	 * @param {number} id a scratch number
	 * @param {Extent} extent
	 */
	set(id, extent) {
		this.offset[id] = extent.offset;
		this.size[id] = extent.size;
		this.tag[id] = extent.kind | (extent.groupKind << 3) | (extent.colour << 6);
		this.group[id] = extent.group;
		this.requested[id] = extent.requested;
		this.made[id] = extent.made;
		if (this.collected) [this.refs[id], this.counts[id]] = [extent.refs, extent.count];
	}
}
