// SPDX-License-Identifier: GPL-2.0
/** @file The plots over time. Allocators' lines differ in their dashes as well as their colours. */
import { byId, drawing, html, prepare, rem, svg, themed } from "page/dom.js";
import { about, percent } from "page/text.js";

/** @import { Recording } from "page/recording.js" */
/** @import { Timeline } from "page/timeline.js" */
/** @typedef {(recording: Recording) => Float32Array | Float64Array} Series */

/** In rem. */
const DASHES = [[], [0.5, 0.2], [0.15, 0.15], [0.7, 0.2, 0.15, 0.2], [0.3, 0.4], [1, 0.2]];
const LINE = 0.14;

/** A piece of an allocator's line, for its title. @param {number} index */
export function sampleOf(index) {
	const line = {
		d: "M0 .4H1.8",
		"stroke-dasharray": DASHES[index].join(" "),
		"stroke-width": 1.5 * LINE,
	};

	return drawing(2.2, 0.8, [svg("path", { ...line, stroke: `var(--line-${index})` })]);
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
		const { recordings, steps } = this.timeline;
		const { clientWidth: width, clientHeight: height } = this.field;
		const unit = rem();
		const ctx = prepare(this.canvas, width, height);
		const lines = recordings.map((recording) => thin(this.line(recording), width));
		const most = this.area ? Math.max(1, ...lines.map((line) => Math.max(...line))) : 1;
		const trace = (/** @type {Float64Array} */ values) => {
			ctx.beginPath();
			values.forEach((value, i) =>
				ctx.lineTo(
					(i * width) / Math.max(values.length - 1, 1),
					height - 1 - ((height - 3) * value) / most,
				),
			);
		};

		this.top.textContent = this.area ? about(most) : percent(most);
		recordings.forEach((recording, index) => {
			ctx.fillStyle = ctx.strokeStyle = themed(`line-${index}`);
			if (this.area) {
				trace(thin(this.area(recording), width));
				ctx.lineTo(width, height);
				ctx.lineTo(0, height);
				ctx.globalAlpha = 0.3 / recordings.length;
				ctx.fill();
				ctx.globalAlpha = 1;
			}
			ctx.lineWidth = LINE * unit;
			ctx.lineJoin = "round";
			ctx.setLineDash(DASHES[index].map((length) => length * unit));
			trace(lines[index]);
			ctx.stroke();
			ctx.fillStyle = themed("alarm");
			const marks = recording.failures.map(
				(step) => (step * (width - 3)) / steps,
			);

			for (const x of new Set(marks.map(Math.round)))
				ctx.fillRect(x, height - 0.5 * unit, 3, 0.5 * unit);
		});
	}
}

/** @param {Timeline} timeline */
export function makePlots(timeline) {
	const { collected } = timeline.recordings[0];
	const bytes = `Footprint, over ${collected ? "bytes in objects" : "live bytes"} (shaded)`;
	const plots = [
		new Plot(
			timeline,
			bytes,
			(each) => each.footprint,
			(each) => each.history.live,
		),
	];

	if (!collected)
		plots.push(new Plot(timeline, "Internal fragmentation", (each) => each.internal));
	plots.push(new Plot(timeline, "External fragmentation", (each) => each.external));
	byId("plots", HTMLElement).append(...plots.map((plot) => plot.element));
	return plots;
}
