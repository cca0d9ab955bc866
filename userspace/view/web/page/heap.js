// SPDX-License-Identifier: GPL-2.0
/** @file A recording's heap at one moment: its extents by address, which events can paint over. */

export class Heap {
	/** @param {import("page/history.js").History} history */
	constructor(history) {
		this.history = history;
		this.ids = new Uint32Array(history.offset.length);
		this.count = 0;
		this.scratch = 0;
	}

	/** @param {number} step */
	seek(step) {
		this.count = this.history.aliveAt(step, this.ids);
		this.scratch = this.history.count;
	}

	/**
	 * The index of the extent that holds an offset.
	 * @param {number} offset
	 */
	find(offset) {
		let low = 0;

		for (let high = this.count; high - low > 1;) {
			const middle = (low + high) >>> 1;

			if (this.history.offset[this.ids[middle]] <= offset) low = middle;
			else high = middle;
		}
		return low;
	}

	/** @param {number} index */
	get(index) {
		return this.history.get(this.ids[index]);
	}

	/** @param {number} offset */
	at(offset) {
		return this.get(this.find(offset));
	}

	/**
	 * The extents that touch these bytes.
	 * @param {number} offset
	 * @param {number} size
	 */
	within(offset, size) {
		const first = this.find(offset);

		return Array.from({ length: this.find(offset + size - 1) + 1 - first }, (_, i) =>
			this.get(first + i),
		);
	}

	/**
	 * Lays neighbouring extents over what is there, until the next seek.
	 * @param {Extent[]} extents
	 */
	paint(extents) {
		const start = extents[0].offset;
		const end = extents[extents.length - 1].offset + extents[extents.length - 1].size;
		const [first, last] = [this.find(start), this.find(end - 1)];
		const [left, right] = [this.get(first), this.get(last)];
		const pieces = [
			{ ...left, size: start - left.offset },
			...extents,
			{ ...right, offset: end, size: right.offset + right.size - end },
		].filter((piece) => piece.size > 0);

		// Out of scratch numbers, the picture stands still until the request is whole.
		if (this.scratch + pieces.length >= this.ids.length) return;
		if (pieces.length !== last + 1 - first)
			this.ids.copyWithin(first + pieces.length, last + 1, this.count);
		this.count += pieces.length - (last + 1 - first);
		pieces.forEach((piece, i) => {
			this.ids[first + i] = ++this.scratch;
			this.history.set(this.scratch, piece);
		});
	}
}
