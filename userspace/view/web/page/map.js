// SPDX-License-Identifier: GPL-2.0
/** @file The heap map: rows of bytes by address, with labels where blocks are large enough. */
import { Kind } from "page/abi.js";
import { html, prepare, rem, themed } from "page/dom.js";
import { INKS, inkOf } from "page/inks.js";
import { Pixels } from "page/pixels.js";
import { Rows, pow2Up } from "page/rows.js";
import { about, exact } from "page/words.js";

/** @import { Extent } from "page/abi.js" */
/** @import { Scene } from "page/scene.js" */

/** In rem. */
const GUTTER = 3.9;
const LABELLED_ROW = 1.7;
const TALLEST_ROW = 5;
const LABELLED_BLOCK = 2.6;
/** In pixels. */
const THINNEST_ROW = 6;
const MARGIN = 3;
/** Above and below, for the ring around a small block. */
const HEADROOM = 8;

export class HeapMap {
	/** @param {Scene} scene */
	constructor(scene) {
		this.scene = scene;
		this.rows = new Rows(scene.lane);
		this.canvas = html("canvas", "");
		this.canvas.role = "img";
		this.canvas.ariaLabel = `Heap map of ${scene.lane.spec}`;
		this.element = html("div", "map", this.canvas);
		this.pixels = new Pixels(1, 1);
		this.rem = this.left = this.width = this.height = this.rowHeight = 1;
		/** The first row in sight. */
		this.top = 0;
	}

	/** Takes in a new size or theme, and returns the bytes to a row that would suit it. */
	measure() {
		this.rem = rem();
		this.left = Math.round(GUTTER * this.rem);
		this.width = Math.max(this.element.clientWidth - this.left - 3 * MARGIN, 1);
		this.height = Math.max(this.element.clientHeight - 2 * HEADROOM, THINNEST_ROW);
		this.pixels = new Pixels(this.width, this.height);

		const { size } = this.scene.lane;
		const legible = pow2Up(
			(this.rows.smallestBlock * this.width) / (LABELLED_BLOCK * this.rem) / 2,
		);
		const fitting = (/** @type {number} */ rowHeight) => {
			let bytes = Math.min(legible, Math.max(pow2Up(size) / 4, 64));

			while (bytes < size && this.rows.wrap(bytes) * rowHeight > this.height)
				bytes *= 2;
			return bytes;
		};

		// Rows tall enough for labels are worth a coarser scale only while some labels still fit.
		const labelled = fitting(LABELLED_ROW * this.rem);

		return labelled <= 8 * legible ? labelled : fitting(THINNEST_ROW);
	}

	/**
	 * Rows grow taller as the reader zooms in, until they can hold labels.
	 * @param {number} zoom
	 * @param {number} rows in the longest map, so that maps side by side line up
	 */
	setRowHeight(zoom, rows) {
		const least = Math.min(THINNEST_ROW * zoom, LABELLED_ROW * this.rem);
		const fitting = Math.min(this.height / rows, TALLEST_ROW * this.rem);

		this.rowHeight = Math.floor(Math.min(Math.max(fitting, least), this.height));
		this.scrollTo(this.top);
	}

	get rowsInSight() {
		return Math.min(Math.floor(this.height / this.rowHeight), this.rows.count);
	}

	/** @param {number} row */
	scrollTo(row) {
		this.top = Math.max(
			0,
			Math.min(Math.round(row), this.rows.count - this.rowsInSight),
		);
	}

	followFocus() {
		const row = this.scene.focus ? this.rows.rowOf(this.scene.focus.offset) : this.top;

		if (row < this.top || row >= this.top + this.rowsInSight)
			this.scrollTo(row - this.rowsInSight / 2);
	}

	/**
	 * The byte under a point of the canvas, or null.
	 * @param {number} x
	 * @param {number} y
	 */
	offsetAt(x, y) {
		const [row, across] = [
			Math.floor((y - HEADROOM) / this.rowHeight),
			(x - this.left) / this.width,
		];
		const offset =
			this.rows.offsetOf(this.top + row) + Math.floor(across * this.rows.bytes);

		return row < 0 ||
			row >= this.rowsInSight ||
			across < 0 ||
			across >= 1 ||
			offset >= this.scene.lane.size
			? null
			: offset;
	}

	draw() {
		const pen = prepare(
			this.canvas,
			this.left + this.width + 3 * MARGIN,
			this.height + 2 * HEADROOM,
		);
		const starts = Array.from({ length: this.rowsInSight }, (_, row) =>
			this.rows.offsetOf(this.top + row),
		);
		const height = this.rowHeight - Math.ceil(this.rowHeight / 9);

		starts.forEach((start, row) =>
			this.pixels.fillRow(
				this.scene.heap,
				start,
				this.rows.bytes,
				row * this.rowHeight,
				height,
			),
		);
		pen.translate(this.left, HEADROOM);
		pen.imageSmoothingEnabled = false;
		pen.drawImage(this.pixels.finish(), 0, 0);
		pen.textBaseline = "middle";
		this.#drawGutter(pen, starts, height);
		starts.forEach((start, row) => {
			if (height >= this.rem)
				this.#drawLabels(pen, start, row * this.rowHeight + height / 2);
			this.#drawFocus(pen, start, row * this.rowHeight, height);
		});
	}

	/**
	 * Offsets on the left, a dash where rows are left out, and on the right a scroll bar.
	 * @param {CanvasRenderingContext2D} pen
	 * @param {number[]} starts
	 * @param {number} height
	 */
	#drawGutter(pen, starts, height) {
		const every = pow2Up((1.1 * this.rem) / this.rowHeight);
		const share = this.height / this.rows.count;

		pen.font = `${0.78 * this.rem}px ${themed("sans")}`;
		pen.textAlign = "right";
		pen.fillStyle = themed("quiet");
		starts.forEach((start, row) => {
			const y = row * this.rowHeight;
			const label =
				this.rows.bytes * every > start / 64 ? about(start) : exact(start);

			if (row % every === 0)
				pen.fillText(
					label,
					-0.4 * this.rem,
					y + Math.max(height / 2, 0.3 * this.rem),
				);
			if (every === 1 && row && start - starts[row - 1] > this.rows.bytes) {
				for (let x = -this.left + MARGIN; x < -MARGIN; x += 7)
					pen.fillRect(
						x,
						y - (this.rowHeight - height) / 2 - 1,
						4,
						1.5,
					);
			}
		});
		if (starts.length < this.rows.count) {
			pen.fillRect(
				this.width + MARGIN,
				this.top * share,
				2 * MARGIN,
				Math.max(starts.length * share, 2 * MARGIN),
			);
		}
	}

	/**
	 * From the most telling to the shortest.
	 * @param {Extent} extent
	 */
	#labelsOf(extent) {
		const [name, size] = [this.scene.nameOf(extent), exact(extent.size)];

		if (extent.kind === Kind.DEAD && this.scene.forwards.has(extent.offset))
			return [`→ @${this.scene.forwards.get(extent.offset)}`, "→"];
		if (extent.kind !== Kind.LIVE)
			return extent.kind === Kind.FREE ? [about(extent.size)] : [];
		if (this.scene.lane.collected) return [`${name} @${extent.offset}`, name || size];
		if (extent.requested === extent.size) return [`${name} ${size}`, name || size];
		return [
			`${name} ${exact(extent.requested)}/${size}`,
			`${name} ${exact(extent.requested)}`,
			name,
		];
	}

	/**
	 * @param {CanvasRenderingContext2D} pen
	 * @param {number} start
	 * @param {number} y
	 */
	#drawLabels(pen, start, y) {
		const { heap } = this.scene;
		const scale = this.width / this.rows.bytes;
		const pad = 0.35 * this.rem;

		pen.font = `600 ${0.9 * this.rem}px ${themed("sans")}`;
		pen.textAlign = "left";
		for (
			let i = heap.find(start), last = heap.find(start + this.rows.bytes - 1);
			i <= last;
			i++
		) {
			if (heap.history.size[heap.ids[i]] * scale < this.rem) continue;
			const extent = heap.get(i);
			const x = (extent.offset - start) * scale;
			const bytes =
				extent.kind === Kind.LIVE
					? heap.history.used(heap.ids[i])
					: extent.size;
			const room =
				Math.min(x + bytes * scale, this.width) -
				Math.max(x, 0) -
				1.5 * pad;
			const labels =
				x >= 0 ? this.#labelsOf(extent) : [this.scene.nameOf(extent)];
			const label = labels.find(
				(text) => pen.measureText(text.trim()).width <= room,
			);

			if (!label) continue;
			pen.fillStyle = themed(`on-${INKS[inkOf(extent)].name}`);
			pen.fillText(label.trim(), Math.max(x, 0) + pad, y + 1);
		}
	}

	/**
	 * @param {CanvasRenderingContext2D} pen
	 * @param {number} start
	 * @param {number} y
	 * @param {number} height
	 */
	#drawFocus(pen, start, y, height) {
		const { focus } = this.scene;
		const scale = this.width / this.rows.bytes;

		if (!focus || !this.scene.isFocused({ offset: start, size: this.rows.bytes }))
			return;
		const from = Math.max(focus.offset - start, 0) * scale;
		const width =
			Math.min(focus.offset + focus.size - start, this.rows.bytes) * scale - from;

		pen.beginPath();
		// A block too small to outline gets a ring around it.
		if (width < this.rem / 3)
			pen.arc(from + width / 2, y + height / 2, 0.6 * this.rem, 0, 2 * Math.PI);
		else pen.rect(from, y, width, height);
		for (const [colour, thickness] of /** @type {const} */ ([
			["paper", 0.32],
			["text", 0.17],
		])) {
			pen.strokeStyle = themed(colour);
			pen.lineWidth = thickness * this.rem;
			pen.stroke();
		}
	}
}
