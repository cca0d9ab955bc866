// SPDX-License-Identifier: GPL-2.0
/**
 * @file A collector's objects by address, with their roots on the left and references on the right.
 *
 * Address order keeps an object still until the collector really moves it. Lengths are in rem.
 */
import { ExtentKind, NONE, isLive } from "page/abi.js";
import { drawing, html, path, svg } from "page/dom.js";
import { fillClass } from "page/fills.js";
import { clamp } from "page/math.js";
import { address, counted } from "page/text.js";

const BOX = 1.6;
const ROOTS = 5;
const SLOT = 1.1;
const MAX_SLOTS = 4;
/** In a wider area than this, the whole drawing grows. */
const NARROWEST = 24;

/**
 * Garbage looks like any other object until a collection finds it, so the picture traces.
 * @param {Edge[]} edges
 */
function reachable(edges) {
	const reached = new Set([NONE]);

	for (const offset of reached) {
		for (const { from, to } of edges) if (from === offset) reached.add(to);
	}
	return reached;
}

/**
 * @param {Frame} frame
 * @param {Extent} object
 * @param {Edge[]} edges
 */
function drawRoots(frame, object, edges) {
	const names = edges
		.filter(({ from, to }) => from === NONE && to === object.offset)
		.map(({ slot }) => frame.run.rootName(slot));
	const all = names.join(", ");
	const shown = all.length > 7 ? `${all.slice(0, 6)}…` : all;

	if (!names.length) return [];
	return [
		svg("text", { x: ROOTS - 1.3, class: "end strong" }, svg("title", {}, all), shown),
		path("edge", `M${ROOTS - 1.1} 0H${ROOTS - 0.1}`),
	];
}

/**
 * A dot for a reference, and a stroke for nil.
 * @param {Extent} object
 * @param {Edge[]} edges
 * @param {number} right the box's edge
 */
function drawSlots(object, edges, right) {
	const slots = Math.min(object.refs, MAX_SLOTS);
	const own = edges.filter(({ from }) => from === object.offset);

	return Array.from({ length: slots }, (_, slot) => {
		const x = right - (slots - slot) * SLOT;
		const to = own.find((edge) => edge.slot === slot)?.to ?? NONE;
		const stroke = `M${x} ${BOX / 2}l${SLOT} ${-BOX}`;
		const dot = { cx: x + SLOT / 2, cy: slotHeight(slot, object), r: 0.17 };

		return svg(
			"g",
			{ class: "slot" },
			svg("title", {}, `slot ${slot}: ${address(to)}`),
			svg("rect", { x, y: -BOX / 2, width: SLOT, height: BOX }),
			to === NONE ? path("link", stroke) : svg("circle", dot),
		);
	});
}

/** Each slot's arrow leaves at its own height. @type {(slot: number, object: Extent) => number} */
const slotHeight = (slot, { refs }) =>
	0.6 - (0.75 * Math.min(slot + 0.5, MAX_SLOTS)) / Math.min(refs, MAX_SLOTS);

/**
 * @param {Frame} frame
 * @param {Extent} object
 * @param {boolean} reached
 */
function titleOf(frame, object, reached) {
	const name = frame.run.nameMadeAt(object.made).slice(0, 8);

	if (!isLive(object)) return `${name} ${address(object.offset)} moved`;
	return `${name} ${address(object.offset)}${object.count ? ` · count ${object.count}` : ""}${reached ? "" : " · garbage"}`;
}

/**
 * @param {Frame} frame
 * @param {Area} area
 */
export function drawGraph(frame, area) {
	const { edges, forwards, heap, recording } = frame;

	if (!edges) {
		const text = `${counted(frame.totals.blocks, "object")}: too many to draw with their references. Zoom into the map to see each one.`;

		return [html("h3", "", "Objects"), html("p", "quiet", text)];
	}
	const moved = (/** @type {Extent} */ { kind, offset }) =>
		kind === ExtentKind.DEAD && forwards.has(offset);
	const objects = heap
		.within(0, recording.size)
		.filter((each) => isLive(each) || moved(each));
	const scale = Math.max(1, Math.min(area.width / NARROWEST, area.height / 20));
	const inner = { width: area.width / scale, height: area.height / scale };
	const pitch = clamp((inner.height - 2) / Math.max(objects.length, 1), BOX + 0.25, 2.6);
	const rowOf = (/** @type {number} */ offset) =>
		objects.findIndex((object) => object.offset === offset);
	const right = clamp(inner.width - 4.5, ROOTS + 9, ROOTS + 16);
	const reached = reachable(edges);

	/** @type {(from: number, to: number, x: number, dy: number, classes: string) => SVGElement} */
	const drawArrow = (from, to, x, dy, classes) => {
		const [start, end] = [(from + 0.5) * pitch + dy, (to + 0.5) * pitch - 0.45];
		const bulge = 1.5 + 0.7 * Math.abs(to - from) + (to < from ? 0.5 : 0);
		const bend = right + Math.min(bulge, 1.3 * (inner.width - right));
		const curve = `C${bend} ${start} ${bend} ${end} ${right + 0.15} ${end}`;

		return path(classes, `M${x} ${start}H${right}${curve}`);
	};
	const boxes = objects.map((object, row) => {
		const alive = reached.has(object.offset);
		const focus = frame.isFocused(object) ? "focus" : "";
		const box = svg(
			"g",
			{ class: `${fillClass(object)} ${alive ? "" : "garbage"} ${focus}` },
			svg("rect", { x: ROOTS, y: -BOX / 2, width: right - ROOTS, height: BOX }),
			svg("text", { x: ROOTS + 0.4 }, titleOf(frame, object, alive)),
		);

		return svg(
			"g",
			{ transform: `translate(0 ${(row + 0.5) * pitch})` },
			...drawRoots(frame, object, edges),
			box,
			...(isLive(object) ? drawSlots(object, edges, right) : []),
		);
	});
	const arrows = edges
		.filter(({ from, to }) => rowOf(from) >= 0 && rowOf(to) >= 0)
		.map(({ from, slot, to }) => {
			const object = objects[rowOf(from)];
			const slots = Math.min(object.refs, MAX_SLOTS);
			const x = right - Math.max(slots - slot - 0.5, 0) * SLOT;
			const dy = slotHeight(slot, object);

			return drawArrow(rowOf(from), rowOf(to), x, dy, "edge");
		});

	for (const [row, object] of objects.entries()) {
		const copy = rowOf(forwards.get(object.offset) ?? object.offset);

		if (moved(object)) arrows.push(drawArrow(row, copy, right, 0, "edge forward"));
	}
	return [
		html("h3", "", "Roots, objects and references"),
		objects.length
			? drawing(inner.width, objects.length * pitch, [...boxes, ...arrows], scale)
			: html("p", "quiet", "No objects."),
	];
}
