// SPDX-License-Identifier: GPL-2.0
/** @file The pointer on the maps: zooming, dragging and details. All maps keep one scale. */
import { byId, html } from "page/dom.js";
import { clamp } from "page/math.js";
import { describeExtent, exact } from "page/text.js";

const FEWEST_BYTES = 64;
/** How far a wheel turns for one doubling. A touchpad sends many small turns. */
const NOTCH = 80;

export class Zoom {
	/** @param {HeapMap[]} maps */
	constructor(maps) {
		this.maps = maps;
		this.tip = byId("tip", HTMLDivElement);
		/** The bytes to a row when all is in sight, and how many times closer we are. */
		this.whole = 1;
		this.factor = 1;
		this.turned = 0;
		for (const map of maps) this.#listen(map);
	}

	measure() {
		this.whole = Math.max(...this.maps.map((map) => map.measure()));
		this.#rescale(this.factor);
	}

	/** @param {number} factor */
	#rescale(factor) {
		this.factor = clamp(factor, 1, this.whole / FEWEST_BYTES);
		const bytes = this.whole / this.factor;
		const rows = Math.max(...this.maps.map((map) => map.rows.wrap(bytes)));

		for (const map of this.maps) map.setRowHeight(this.factor, rows);
		byId("scale", HTMLSpanElement).textContent = `${exact(bytes)} a row`;
	}

	/**
	 * Keeps the byte under the pointer where it is, and in other maps the latest block.
	 * @param {number} times
	 * @param {MouseEvent} [pointer]
	 */
	by(times, pointer) {
		const anchors = this.maps.map((map) => {
			const over = pointer?.target === map.canvas;
			const y = over ? pointer.offsetY : map.height / 2;
			const kept = over
				? map.offsetAt(pointer.offsetX, y)
				: map.frame.focus?.offset;
			const middle = map.rows.offsetOf(map.top + (map.rowsInSight >> 1));

			return { y, offset: kept ?? middle };
		});

		this.#rescale(this.factor * times);
		this.maps.forEach((map, i) => {
			const { y, offset } = anchors[i];

			map.scrollTo(map.rows.rowOf(offset) - Math.floor(y / map.rowHeight));
			map.draw();
		});
		this.tip.hidden = true;
	}

	/** @param {HeapMap} map */
	#listen(map) {
		const { canvas } = map;
		let grabbedRow = 0;

		canvas.addEventListener("wheel", (event) => this.#turn(event), { passive: false });
		canvas.addEventListener("dblclick", (event) => this.by(4, event));
		canvas.addEventListener("pointerleave", () => (this.tip.hidden = true));
		canvas.addEventListener("pointerdown", (event) => {
			canvas.setPointerCapture(event.pointerId);
			grabbedRow = map.top + event.offsetY / map.rowHeight;
		});
		canvas.addEventListener("pointermove", (event) => {
			if (canvas.hasPointerCapture(event.pointerId)) {
				map.scrollTo(grabbedRow - event.offsetY / map.rowHeight);
				map.draw();
			}
			this.#showDetails(map, event);
		});
	}

	/** @param {WheelEvent} event */
	#turn(event) {
		const inPixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL;

		event.preventDefault();
		this.turned += inPixels ? event.deltaY : event.deltaY * NOTCH;
		if (Math.abs(this.turned) < NOTCH) return;
		this.by(this.turned < 0 ? 2 : 1 / 2, event);
		this.turned = 0;
	}

	/**
	 * @param {HeapMap} map
	 * @param {PointerEvent} event
	 */
	#showDetails(map, event) {
		const offset = map.offsetAt(event.offsetX, event.offsetY);

		this.tip.hidden = offset === null;
		if (offset === null) return;
		const lines = describeExtent(map.frame.heap.at(offset), map.frame);

		this.tip.replaceChildren(...lines.map((line) => html("div", "", line)));
		this.tip.style.left = `${Math.min(event.clientX + 14, innerWidth - this.tip.offsetWidth - 8)}px`;
		this.tip.style.top = `${Math.min(event.clientY + 18, innerHeight - this.tip.offsetHeight - 8)}px`;
	}
}
