// SPDX-License-Identifier: GPL-2.0
/** @file The heap map: rows of bytes by address, with labels where blocks are large enough. */
import { ExtentKind, isLive } from "page/abi.js";
import { html, prepare, rem, themed } from "page/dom.js";
import { FILLS, fillOf } from "page/fills.js";
import { clamp, pow2Up } from "page/math.js";
import { Pixels } from "page/pixels.js";
import { Rows } from "page/rows.js";
import { about, exact } from "page/text.js";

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
	/** @param {Frame} frame */
	constructor(frame) {
		this.frame = frame;
		this.rows = new Rows(frame.recording);
		this.canvas = html("canvas", "");
		this.canvas.role = "img";
		this.canvas.ariaLabel = `Heap map of ${frame.recording.spec}`;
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

		const { size } = this.frame.recording;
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
		this.top = clamp(Math.round(row), 0, this.rows.count - this.rowsInSight);
	}

	followFocus() {
		const row = this.frame.focus ? this.rows.rowOf(this.frame.focus.offset) : this.top;

		if (row < this.top || row >= this.top + this.rowsInSight)
			this.scrollTo(row - this.rowsInSight / 2);
	}

	/**
	 * The byte under a point of the canvas, or null.
	 * @param {number} x
	 * @param {number} y
	 */
	offsetAt(x, y) {
		const row = Math.floor((y - HEADROOM) / this.rowHeight);
		const across = (x - this.left) / this.width;

		if (row < 0 || row >= this.rowsInSight || across < 0 || across >= 1) return null;
		const offset =
			this.rows.offsetOf(this.top + row) + Math.floor(across * this.rows.bytes);

		return offset < this.frame.recording.size ? offset : null;
	}

	draw() {
		const { frame, rows, rowHeight } = this;
		const width = this.left + this.width + 3 * MARGIN;
		const ctx = prepare(this.canvas, width, this.height + 2 * HEADROOM);
		const starts = Array.from({ length: this.rowsInSight }, (_, row) =>
			rows.offsetOf(this.top + row),
		);
		const height = rowHeight - Math.ceil(rowHeight / 9);

		starts.forEach((start, row) =>
			this.pixels.fillRow(frame.heap, start, rows.bytes, row * rowHeight, height),
		);
		ctx.translate(this.left, HEADROOM);
		ctx.imageSmoothingEnabled = false;
		ctx.drawImage(this.pixels.finish(), 0, 0);
		ctx.textBaseline = "middle";
		this.#drawGutter(ctx, starts, height);
		starts.forEach((start, row) => {
			if (height >= this.rem)
				this.#drawLabels(ctx, start, row * rowHeight + height / 2);
			this.#drawFocus(ctx, start, row * rowHeight, height);
		});
	}

	/**
	 * Offsets on the left, a dash where rows are left out, and on the right a scroll bar.
	 * @param {CanvasRenderingContext2D} ctx
	 * @param {number[]} starts
	 * @param {number} height
	 */
	#drawGutter(ctx, starts, height) {
		const every = pow2Up((1.1 * this.rem) / this.rowHeight);
		const share = this.height / this.rows.count;

		ctx.font = `${0.78 * this.rem}px ${themed("sans")}`;
		ctx.textAlign = "right";
		ctx.fillStyle = themed("quiet");
		starts.forEach((start, row) => {
			const y = row * this.rowHeight;
			const label =
				this.rows.bytes * every > start / 64 ? about(start) : exact(start);
			const middle = y + Math.max(height / 2, 0.3 * this.rem);
			const dashTop = y - (this.rowHeight - height) / 2 - 1;

			if (row % every === 0) ctx.fillText(label, -0.4 * this.rem, middle);
			if (every === 1 && row && start - starts[row - 1] > this.rows.bytes) {
				for (let x = -this.left + MARGIN; x < -MARGIN; x += 7)
					ctx.fillRect(x, dashTop, 4, 1.5);
			}
		});
		if (starts.length < this.rows.count) {
			const length = Math.max(starts.length * share, 2 * MARGIN);

			ctx.fillRect(this.width + MARGIN, this.top * share, 2 * MARGIN, length);
		}
	}

	/**
	 * From the most telling to the shortest.
	 * @param {Extent} extent
	 */
	#labelsOf(extent) {
		const [name, size] = [this.frame.nameOf(extent), exact(extent.size)];

		if (extent.kind === ExtentKind.DEAD && this.frame.forwards.has(extent.offset))
			return [`→ @${this.frame.forwards.get(extent.offset)}`, "→"];
		if (extent.kind !== ExtentKind.LIVE)
			return extent.kind === ExtentKind.FREE ? [about(extent.size)] : [];
		if (this.frame.recording.collected)
			return [`${name} @${extent.offset}`, name || size];
		if (extent.requested === extent.size) return [`${name} ${size}`, name || size];
		const asked = `${name} ${exact(extent.requested)}`;

		return [`${asked}/${size}`, asked, name];
	}

	/**
	 * @param {CanvasRenderingContext2D} ctx
	 * @param {number} start
	 * @param {number} y
	 */
	#drawLabels(ctx, start, y) {
		const { heap } = this.frame;
		const scale = this.width / this.rows.bytes;
		const pad = 0.35 * this.rem;
		const last = heap.find(start + this.rows.bytes - 1);

		ctx.font = `600 ${0.9 * this.rem}px ${themed("sans")}`;
		ctx.textAlign = "left";
		for (let i = heap.find(start); i <= last; i++) {
			if (heap.history.size[heap.ids[i]] * scale < this.rem) continue;
			const extent = heap.get(i);
			const x = (extent.offset - start) * scale;
			const bytes = isLive(extent) ? heap.history.used(heap.ids[i]) : extent.size;
			const right = Math.min(x + bytes * scale, this.width);
			const space = right - Math.max(x, 0) - 1.5 * pad;
			const labels =
				x >= 0 ? this.#labelsOf(extent) : [this.frame.nameOf(extent)];
			const label = labels.find(
				(text) => ctx.measureText(text.trim()).width <= space,
			);

			if (!label) continue;
			ctx.fillStyle = themed(`on-${FILLS[fillOf(extent)].name}`);
			ctx.fillText(label.trim(), Math.max(x, 0) + pad, y + 1);
		}
	}

	/**
	 * @param {CanvasRenderingContext2D} ctx
	 * @param {number} start
	 * @param {number} y
	 * @param {number} height
	 */
	#drawFocus(ctx, start, y, height) {
		const { focus } = this.frame;
		const scale = this.width / this.rows.bytes;

		if (!focus || !this.frame.isFocused({ offset: start, size: this.rows.bytes }))
			return;
		const from = Math.max(focus.offset - start, 0) * scale;
		const width =
			Math.min(focus.offset + focus.size - start, this.rows.bytes) * scale - from;

		ctx.beginPath();
		// A block too small to outline gets a ring around it.
		if (width < this.rem / 3)
			ctx.arc(from + width / 2, y + height / 2, 0.6 * this.rem, 0, 2 * Math.PI);
		else ctx.rect(from, y, width, height);
		for (const [colour, thickness] of Object.entries({ paper: 0.32, text: 0.17 })) {
			ctx.strokeStyle = themed(colour);
			ctx.lineWidth = thickness * this.rem;
			ctx.stroke();
		}
	}
}
