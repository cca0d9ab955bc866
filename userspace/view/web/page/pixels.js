// SPDX-License-Identifier: GPL-2.0
/**
 * @file Filling a map's rows, pixel by pixel.
 *
 * A column of pixels may stand for hundreds of blocks. It shows its fills stacked in proportion, so
 * a colour always means one thing, where a blend would mean nothing.
 */
import { ExtentKind } from "page/abi.js";
import { themed } from "page/dom.js";
import { FILLS, FILL_OF_TAG, Fill } from "page/fills.js";

/** Narrower blocks get no wall, and lower rows no hatching. */
const WALLED_WIDTH = 6;
const HATCHED_HEIGHT = 12;

/** A variable's #rrggbb, as ImageData holds it. @param {string} name */
function pixelOf(name) {
	const colour = parseInt(themed(name).slice(1), 16);

	return new Uint32Array(Uint8Array.of(colour >> 16, colour >> 8, colour, 255).buffer)[0];
}

export class Pixels {
	/**
	 * @param {number} width
	 * @param {number} height
	 */
	constructor(width, height) {
		this.width = width;
		this.image = new ImageData(width, height);
		this.pixels = new Uint32Array(this.image.data.buffer);
		this.canvas = new OffscreenCanvas(width, height);
		this.colours = FILLS.map(({ name }) => pixelOf(name));
		this.stripes = FILLS.map(({ name, hatched }) =>
			pixelOf(hatched ? `${name}-stripe` : name),
		);
		this.wall = pixelOf("wall");
		this.thinWall = pixelOf("thin-wall");
		/** For one row: how much of each column each fill covers, and where blocks start. */
		this.cover = new Float32Array((width + 1) * FILLS.length);
		this.walls = new Uint8Array(width + 1);
	}

	/**
	 * @param {number} fill
	 * @param {number} from
	 * @param {number} to
	 */
	#spread(fill, from, to) {
		to = Math.min(to, this.width);
		for (let x = Math.max(from, 0); x < to; x = Math.floor(x) + 1) {
			this.cover[Math.floor(x) * FILLS.length + fill] +=
				Math.min(Math.floor(x) + 1, to) - x;
		}
	}

	/**
	 * @param {Heap} heap
	 * @param {number} start
	 * @param {number} bytes
	 */
	#measure(heap, start, bytes) {
		const { history, ids } = heap;
		const scale = this.width / bytes;

		this.cover.fill(0);
		this.walls.fill(0);
		for (let i = heap.find(start), wasWide = false; i < heap.count; i++) {
			const id = ids[i];
			const from = (history.offset[id] - start) * scale;
			const to = from + history.size[id] * scale;
			const live = (history.tag[id] & 7) === ExtentKind.LIVE;
			const used = live ? from + history.used(id) * scale : to;
			const wide = to - from >= WALLED_WIDTH;

			if (from >= this.width) break;
			// In a wide block, a column shared by two fills would look like a ragged edge.
			const edge = used < to && wide ? Math.max(Math.floor(used), from) : used;

			this.#spread(FILL_OF_TAG[history.tag[id]], from, edge);
			if (edge < to) this.#spread(Fill.WASTED, edge, to);
			if (from > 0 && (wasWide || wide)) this.walls[Math.floor(from)] = 1;
			wasWide = wide;
		}
	}

	/**
	 * Draws `bytes` bytes from `start` as the pixel rows from `top` down.
	 * @param {Heap} heap
	 * @param {number} start
	 * @param {number} bytes
	 * @param {number} top
	 * @param {number} height
	 */
	fillRow(heap, start, bytes, top, height) {
		const { width, pixels, cover, colours } = this;
		const stripes = height >= HATCHED_HEIGHT ? this.stripes : colours;
		const wall = height >= HATCHED_HEIGHT ? this.wall : this.thinWall;

		this.#measure(heap, start, bytes);
		for (let x = 0; x < width; x++) {
			let y = top + height - 1;

			for (let fill = 0, share = 0; fill < FILLS.length; fill++) {
				share += cover[x * FILLS.length + fill];
				const end = top + Math.max(height - Math.round(share * height), 0);

				for (; y >= end; y--) {
					const colour = (x + y) & 6 ? colours[fill] : stripes[fill];

					pixels[y * width + x] = this.walls[x] ? wall : colour;
				}
			}
		}
	}

	/** Hands over what has been filled, and starts afresh. */
	finish() {
		this.canvas.getContext("2d")?.putImageData(this.image, 0, 0);
		this.pixels.fill(0);
		return this.canvas;
	}
}
