// SPDX-License-Identifier: GPL-2.0
/** @file One allocator's panel: its figures, what the request did, the map and the structure. */
import { Group, IDLE, Status, Type } from "page/abi.js";
import { drawChunks, drawSlabs } from "page/bitmaps.js";
import { takeCensus } from "page/census.js";
import { html, rem, reveal } from "page/dom.js";
import { drawGraph } from "page/graph.js";
import { INKS } from "page/inks.js";
import { drawBins, drawFreeList, drawOrders } from "page/lists.js";
import { HeapMap } from "page/map.js";
import { sampleOf } from "page/plots.js";
import { partsOf } from "page/scene.js";
import { drawTree } from "page/tree.js";
import {
	PHASES,
	about,
	counted,
	describeEvent,
	describeFailure,
	exact,
	grouped,
	percent,
} from "page/words.js";

/** @import { Census } from "page/census.js" */
/** @import { Scene } from "page/scene.js" */
/** @import { Timeline } from "page/timeline.js" */

const EVENTS_SHOWN = 24;

/**
 * Follows from how the allocator files its blocks, so one that the page has never heard of is drawn too.
 * @param {Scene} scene
 * @param {Census} census
 * @param {{width: number, height: number}} room
 */
function drawStructure(scene, census, room) {
	const { lane } = scene;
	const groupOf = (/** @type {number} */ kind) =>
		lane.groups.find((group) => group.kind === kind);
	const chunks = groupOf(Group.CHUNK);

	if (lane.collected) return drawGraph(scene, census, room);
	if (groupOf(Group.CLASS)) {
		const beneath = lane.orders.length
			? drawOrders(scene, census.filed(Group.ORDER), "Free beneath the slabs")
			: drawFreeList(scene, census);

		return [...drawSlabs(scene, census), ...beneath];
	}
	if (lane.orders.length) return drawTree(scene, census, room);
	if (chunks && !lane.hasFreeList) return drawChunks(scene, chunks);
	return groupOf(Group.BIN) || census.filed(Group.BIN).length
		? drawBins(scene, census)
		: drawFreeList(scene, census);
}

export class Panel {
	/**
	 * @param {Scene} scene
	 * @param {Timeline} timeline
	 * @param {number} index among the lanes
	 */
	constructor(scene, timeline, index) {
		this.scene = scene;
		this.timeline = timeline;
		this.map = new HeapMap(scene);
		this.figures = html("div", "figures");
		this.story = html("div", "story");
		this.legend = html("div", "legend");
		this.structure = html("div", "structure");
		this.room = { width: 0, height: 0 };
		const title = html(
			"h2",
			"",
			sampleOf(index),
			scene.lane.spec,
			html("span", "quiet", ` in ${exact(scene.lane.size)}`),
		);

		this.element = html(
			"section",
			"lane",
			html("header", "", title, this.figures),
			this.story,
			this.map.element,
			this.legend,
			this.structure,
		);
	}

	/** Whether a collector's heap is mostly too large for its references to be drawn. */
	get isCrowded() {
		const { lane, run } = this.scene;

		return lane.collected && !lane.edges(run.steps >> 2) && !lane.edges(run.steps >> 1);
	}

	measure() {
		this.room = {
			width: this.structure.clientWidth / rem() - 0.1,
			height: this.structure.clientHeight / rem(),
		};
	}

	draw() {
		const census = takeCensus(this.scene.heap);

		this.map.draw();
		this.#drawFigures(census);
		this.#drawStory(census);
		this.#drawLegend(census);
		this.structure.replaceChildren(...drawStructure(this.scene, census, this.room));
	}

	/** Kept apart from draw(), so that the browser lays the page out once for all panels. */
	reveal() {
		reveal(this.structure, this.structure.querySelector(".focus"));
		reveal(this.story, this.story.querySelector(".now, .failure"));
	}

	/** @param {Census} census */
	#drawFigures(census) {
		const { lane, settled, phase } = this.scene;
		/** @type {(name: string, value: string) => HTMLElement} */
		const figure = (name, value) => html("span", "", `${name} `, html("b", "", value));
		const collections = lane.collections.filter(
			(step) => step <= this.scene.step,
		).length;

		this.figures.replaceChildren(
			figure("footprint", about(lane.footprint[settled])),
			lane.collected
				? figure("collections", String(collections))
				: figure("internal", percent(lane.internal[settled])),
			phase === IDLE
				? figure("external", percent(lane.external[settled]))
				: figure("now", PHASES[phase]),
			figure(lane.collected ? "objects" : "blocks", grouped(census.blocks)),
		);
	}

	/** @param {Census} census */
	#drawLegend({ bytes }) {
		const entries = INKS.map(({ name, meaning }, ink) => {
			const reserve = name === "lost" && this.scene.lane.collected;

			return html(
				"span",
				"",
				html("i", `ink-${name}`),
				`${reserve ? "in reserve" : meaning} `,
				html("b", "", about(bytes[ink])),
			);
		});

		this.legend.replaceChildren(...entries.filter((_, ink) => bytes[ink]));
	}

	/**
	 * Each event is a button that goes to just after it.
	 * @param {Census} census
	 */
	#drawStory(census) {
		const { story, inner, step } = this.scene;
		const first = Math.max(
			0,
			Math.min(inner - EVENTS_SHOWN / 2, story.events.length - EVENTS_SHOWN),
		);
		const shown = story.events.slice(first, first + EVENTS_SHOWN);
		const later = story.events.length - first - shown.length + story.omitted;
		/** @type {HTMLElement[]} */
		const parts = shown.map((event, i) => {
			const number = first + i + 1;
			const when =
				number === inner ? "now" : inner && number > inner ? "later" : "";
			const failed = event.type === Type.FAIL && !inner;
			const text = failed
				? describeFailure(event, census)
				: describeEvent(event, this.scene);
			const button = html(
				"button",
				failed || event.type === Type.REJECT ? "failure" : when,
				text,
			);

			button.onclick = () =>
				this.timeline.go(step, number < partsOf(story) ? number : 0);
			return button;
		});

		if (first) parts.unshift(html("span", "quiet", counted(first, "earlier step")));
		else if (story.searched > 1 && this.scene.lane.hasFreeList)
			parts.unshift(html("span", "", `searched ${story.searched}`));
		if (later) parts.push(html("span", "quiet", counted(later, "more step")));
		if (!parts.length && step && story.status === Status.OK)
			parts.push(html("span", "quiet", "The heap is unchanged."));
		if (!step)
			parts.push(
				html(
					"span",
					"quiet",
					"The arena is empty. Press → to take a step, or Space to play.",
				),
			);
		this.story.replaceChildren(...parts);
	}
}
