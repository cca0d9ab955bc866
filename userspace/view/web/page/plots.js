// SPDX-License-Identifier: GPL-2.0
/** @file The plots over time. Lanes differ in their dashes as well as their colours. */
import { byId, drawing, html, prepare, rem, svg, themed } from "page/dom.js";
import { about, percent } from "page/words.js";

/** @import { Lane } from "page/lane.js" */
/** @import { Timeline } from "page/timeline.js" */
/** @typedef {(lane: Lane) => Float32Array | Float64Array} Series */

/** In rem. */
const DASHES = [[], [0.5, 0.2], [0.15, 0.15], [0.7, 0.2, 0.15, 0.2], [0.3, 0.4], [1, 0.2]];
const LINE = 0.14;

/** A piece of a lane's line, for its title. @param {number} index */
export function sampleOf(index) {
	const line = {
		d: "M0 .4H1.8",
		"stroke-dasharray": DASHES[index].join(" "),
		"stroke-width": 1.5 * LINE,
	};

	return drawing(2.2, 0.8, [svg("path", { ...line, stroke: `var(--lane-${index})` })]);
}

/**
 * At most one value for each pixel: the greatest, so that no peak is lost. NaN stays NaN,
 * which a canvas leaves out.
 * @param {Float32Array | Float64Array} values
 * @param {number} width
 */
function thin(values, width) {
	const kept = new Float64Array(Math.min(values.length, width));

	for (let i = 0; i < values.length; i++) {
		const place = Math.floor((i * kept.length) / values.length);

		kept[place] = Math.max(kept[place], values[i]);
	}
	return kept;
}

class Plot {
	/**
	 * @param {Timeline} timeline
	 * @param {string} title
	 * @param {Series} line
	 * @param {Series} [area] with one, the plot is of bytes; otherwise of a ratio
	 */
	constructor(timeline, title, line, area) {
		this.timeline = timeline;
		this.line = line;
		this.area = area;
		this.canvas = html("canvas", "");
		this.top = html("span", "top");
		this.field = html("div", "field", this.canvas, this.top, html("div", "cursor"));
		this.element = html("figure", "", html("figcaption", "", title), this.field);
		this.field.onpointerdown = this.field.onpointermove = (event) => this.#scrub(event);
	}

	/** @param {PointerEvent} event */
	#scrub(event) {
		const { left, width } = this.field.getBoundingClientRect();

		if (event.type === "pointerdown") this.field.setPointerCapture(event.pointerId);
		if (this.field.hasPointerCapture(event.pointerId))
			this.timeline.go(
				Math.round(((event.clientX - left) / width) * this.timeline.steps),
			);
	}

	draw() {
		const { lanes, steps } = this.timeline;
		const [width, height, unit] = [
			this.field.clientWidth,
			this.field.clientHeight,
			rem(),
		];
		const pen = prepare(this.canvas, width, height);
		const lines = lanes.map((lane) => thin(this.line(lane), width));
		const most = this.area ? Math.max(1, ...lines.map((line) => Math.max(...line))) : 1;
		const trace = (/** @type {Float64Array} */ values) => {
			pen.beginPath();
			values.forEach((value, i) =>
				pen.lineTo(
					(i * width) / Math.max(values.length - 1, 1),
					height - 1 - ((height - 3) * value) / most,
				),
			);
		};

		this.top.textContent = this.area ? about(most) : percent(most);
		lanes.forEach((lane, index) => {
			pen.fillStyle = pen.strokeStyle = themed(`lane-${index}`);
			if (this.area) {
				trace(thin(this.area(lane), width));
				pen.lineTo(width, height);
				pen.lineTo(0, height);
				pen.globalAlpha = 0.3 / lanes.length;
				pen.fill();
				pen.globalAlpha = 1;
			}
			pen.lineWidth = LINE * unit;
			pen.lineJoin = "round";
			pen.setLineDash(DASHES[index].map((length) => length * unit));
			trace(lines[index]);
			pen.stroke();
			pen.fillStyle = themed("alarm");
			for (const x of new Set(
				lane.failures.map((step) =>
					Math.round((step * (width - 3)) / steps),
				),
			)) {
				pen.fillRect(x, height - 0.5 * unit, 3, 0.5 * unit);
			}
		});
	}
}

/** @param {Timeline} timeline */
export function makePlots(timeline) {
	const { collected } = timeline.lanes[0];
	const bytes = `Footprint, over ${collected ? "bytes in objects" : "live bytes"} (shaded)`;
	const plots = [
		new Plot(
			timeline,
			bytes,
			(lane) => lane.footprint,
			(lane) => lane.history.live,
		),
		...(collected
			? []
			: [new Plot(timeline, "Internal fragmentation", (lane) => lane.internal)]),
		new Plot(timeline, "External fragmentation", (lane) => lane.external),
	];

	byId("plots", HTMLElement).append(...plots.map((plot) => plot.element));
	return plots;
}
