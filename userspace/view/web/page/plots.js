// SPDX-License-Identifier: GPL-2.0
/** @file The plots over time. Allocators' lines differ in their dashes as well as their colours. */
import { byId, drawing, html, prepare, rem, svg, themed } from "page/dom.js";
import { about, percent } from "page/text.js";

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

/**
 * Lets the pointer drag the run along a plot.
 * @param {Timeline} timeline
 * @param {HTMLElement} field
 */
function scrubWith(timeline, field) {
	field.onpointerdown = field.onpointermove = ({ type, pointerId, clientX }) => {
		const { left, width } = field.getBoundingClientRect();

		if (type === "pointerdown") field.setPointerCapture(pointerId);
		if (field.hasPointerCapture(pointerId))
			timeline.go(Math.round(((clientX - left) / width) * timeline.steps));
	};
}

/**
 * Adds a plot to the page, and returns the function that draws it.
 * @param {Timeline} timeline
 * @param {string} title
 * @param {Series} line
 * @param {Series} [area] with one, the plot is of bytes; otherwise of a ratio
 */
function addPlot(timeline, title, line, area) {
	const { recordings, steps } = timeline;
	const [canvas, top] = [html("canvas", ""), html("span", "top")];
	const field = html("div", "field", canvas, top, html("div", "cursor"));

	byId("plots", HTMLElement).append(html("figure", "", html("figcaption", "", title), field));
	scrubWith(timeline, field);

	return () => {
		const { clientWidth: width, clientHeight: height } = field;
		const unit = rem();
		const ctx = prepare(canvas, width, height);
		const lines = recordings.map((recording) => thin(line(recording), width));
		const most = area ? Math.max(1, ...lines.map((values) => Math.max(...values))) : 1;
		const yOf = (/** @type {number} */ y) => height - 1 - ((height - 3) * y) / most;
		const trace = (/** @type {Float64Array} */ values) => {
			const gaps = Math.max(values.length - 1, 1);

			ctx.beginPath();
			for (const [i, value] of values.entries())
				ctx.lineTo((i * width) / gaps, yOf(value));
		};

		top.textContent = area ? about(most) : percent(most);
		recordings.forEach((recording, index) => {
			const marks = recording.failures.map((at) => (at * (width - 3)) / steps);

			ctx.fillStyle = ctx.strokeStyle = themed(`line-${index}`);
			if (area) {
				trace(thin(area(recording), width));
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
			for (const x of new Set(marks.map(Math.round)))
				ctx.fillRect(x, height - 0.5 * unit, 3, 0.5 * unit);
		});
	};
}

/** @param {Timeline} timeline */
export function makePlots(timeline) {
	const { collected } = timeline.recordings[0];
	const title = `Footprint, over ${collected ? "bytes in objects" : "live bytes"} (shaded)`;
	const live = (/** @type {Recording} */ each) => each.history.live;
	const plots = [addPlot(timeline, title, (each) => each.footprint, live)];

	if (!collected)
		plots.push(addPlot(timeline, "Internal fragmentation", (each) => each.internal));
	plots.push(addPlot(timeline, "External fragmentation", (each) => each.external));
	return plots;
}
