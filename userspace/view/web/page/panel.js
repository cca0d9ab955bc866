// SPDX-License-Identifier: GPL-2.0
/** @file One allocator's panel: its figures, what the request did, the map and the structure. */
import { GroupKind, Phase, Status, EventType } from "page/abi.js";
import { drawChunks, drawSlabs } from "page/bitmaps.js";
import { html, quiet, rem, reveal } from "page/dom.js";
import { drawGraph } from "page/graph.js";
import { FILLS } from "page/fills.js";
import { drawBins, drawFreeList, drawOrders } from "page/lists.js";
import { HeapMap } from "page/map.js";
import { sampleOf } from "page/plots.js";
import { partsOf } from "page/frame.js";
import { drawTree } from "page/tree.js";
import { about, counted, exact, grouped, percent, phases } from "page/text.js";
import { describeEvent, describeFailure } from "page/text.js";

const EVENTS_SHOWN = 24;
const HINT = "The arena is empty. Press → to take a step, or Space to play.";

/**
 * Follows from the kinds of the allocator's groups, so a new allocator is drawn too.
 * @param {Frame} frame
 * @param {Area} area
 */
function drawStructure(frame, area) {
	const { recording } = frame;
	const groupOf = (/** @type {number} */ kind) =>
		recording.groups.find((group) => group.kind === kind);
	const chunks = groupOf(GroupKind.CHUNK);

	if (recording.collected) return drawGraph(frame, area);
	if (groupOf(GroupKind.CLASS)) {
		const orders = frame.totals.groupsOf(GroupKind.ORDER);
		const beneath = recording.orders.length
			? drawOrders(frame, orders, "Free beneath the slabs")
			: drawFreeList(frame);

		return [...drawSlabs(frame), ...beneath];
	}
	if (recording.orders.length) return drawTree(frame, area);
	if (chunks && !recording.hasFreeList) return drawChunks(frame, chunks);
	return groupOf(GroupKind.BIN) || frame.totals.groupsOf(GroupKind.BIN).length
		? drawBins(frame)
		: drawFreeList(frame);
}

export class Panel {
	/**
	 * @param {Frame} frame
	 * @param {Timeline} timeline
	 * @param {number} index among the recordings
	 */
	constructor(frame, timeline, index) {
		this.frame = frame;
		this.timeline = timeline;
		this.map = new HeapMap(frame);
		this.figures = html("div", "figures");
		this.events = html("div", "events");
		this.legend = html("div", "legend");
		this.structure = html("div", "structure");
		this.area = { width: 0, height: 0 };
		const { spec, size } = frame.recording;
		const title = html("h2", "", sampleOf(index), spec, quiet(` in ${exact(size)}`));

		this.element = html(
			"section",
			"panel",
			html("header", "", title, this.figures),
			this.events,
			this.map.element,
			this.legend,
			this.structure,
		);
	}

	/** Whether a collector's heap is mostly too large for its references to be drawn. */
	get isCrowded() {
		const { recording, run } = this.frame;

		return (
			recording.collected &&
			!recording.edges(run.steps >> 2) &&
			!recording.edges(run.steps >> 1)
		);
	}

	measure() {
		this.area = {
			width: this.structure.clientWidth / rem() - 0.1,
			height: this.structure.clientHeight / rem(),
		};
	}

	draw() {
		this.map.draw();
		this.#drawFigures();
		this.#drawEvents();
		this.#drawLegend();
		this.structure.replaceChildren(...drawStructure(this.frame, this.area));
	}

	/** Kept apart from draw(), so that the browser lays the page out once for all panels. */
	reveal() {
		reveal(this.structure, this.structure.querySelector(".focus"));
		reveal(this.events, this.events.querySelector(".now, .failure"));
	}

	#drawFigures() {
		const { recording, step, settled, phase, totals } = this.frame;
		/** @type {(name: string, value: string) => HTMLElement} */
		const figure = (name, value) => html("span", "", `${name} `, html("b", "", value));
		const collections = recording.collections.filter((each) => each <= step).length;

		this.figures.replaceChildren(
			figure("footprint", about(recording.footprint[settled])),
			recording.collected
				? figure("collections", String(collections))
				: figure("internal", percent(recording.internal[settled])),
			phase === Phase.IDLE
				? figure("external", percent(recording.external[settled]))
				: figure("now", phases[phase]),
			figure(recording.collected ? "objects" : "blocks", grouped(totals.blocks)),
		);
	}

	#drawLegend() {
		const { bytes } = this.frame.totals;
		const entries = FILLS.map(({ name, meaning }, fill) => {
			const reserve = name === "unusable" && this.frame.recording.collected;
			const text = `${reserve ? "in reserve" : meaning} `;
			const amount = html("b", "", about(bytes[fill]));

			return html("span", "", html("i", `fill-${name}`), text, amount);
		});

		this.legend.replaceChildren(...entries.filter((_, fill) => bytes[fill]));
	}

	/** Each event is a button that goes to just after it. */
	#drawEvents() {
		const { outcome, inner, step } = this.frame;
		const last = outcome.events.length - EVENTS_SHOWN;
		const first = Math.max(0, Math.min(inner - EVENTS_SHOWN / 2, last));
		const shown = outcome.events.slice(first, first + EVENTS_SHOWN);
		const later = outcome.events.length - first - shown.length + outcome.omitted;
		/** @type {HTMLElement[]} */
		const parts = shown.map((event, i) => {
			const number = first + i + 1;
			const when =
				number === inner ? "now" : inner && number > inner ? "later" : "";
			const failed = event.type === EventType.FAIL && !inner;
			const describe = failed ? describeFailure : describeEvent;
			const style = failed || event.type === EventType.REJECT ? "failure" : when;
			const button = html("button", style, describe(event, this.frame));

			button.onclick = () =>
				this.timeline.go(step, number < partsOf(outcome) ? number : 0);
			return button;
		});

		if (first) parts.unshift(quiet(counted(first, "earlier step")));
		else if (outcome.searched > 1 && this.frame.recording.hasFreeList)
			parts.unshift(html("span", "", `searched ${outcome.searched}`));
		if (later) parts.push(quiet(counted(later, "more step")));
		if (!parts.length && step && outcome.status === Status.OK)
			parts.push(quiet("The heap is unchanged."));
		if (!step) parts.push(quiet(HINT));
		this.events.replaceChildren(...parts);
	}
}
