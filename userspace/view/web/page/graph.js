// SPDX-License-Identifier: GPL-2.0
/**
 * @file A collector's objects by address, with their roots on the left and references on the right.
 *
 * Address order keeps an object still until the collector really moves it. Lengths are in rem.
 */
import { Kind, NONE } from "page/abi.js";
import { drawing, html, svg } from "page/dom.js";
import { inkClass } from "page/inks.js";
import { address, counted } from "page/words.js";

/** @import { Edge, Extent } from "page/abi.js" */
/** @import { Census } from "page/census.js" */
/** @import { Scene } from "page/scene.js" */

const BOX = 1.6;
const ROOTS = 5;
const SLOT = 1.1;
const MOST_SLOTS = 4;
/** With more room than this, the whole drawing grows. */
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
 * @param {Scene} scene
 * @param {Extent} object
 * @param {Edge[]} edges
 */
function drawRoots(scene, object, edges) {
	const names = edges
		.filter(({ from, to }) => from === NONE && to === object.offset)
		.map(({ slot }) => scene.run.rootName(slot));
	const all = names.join(", ");

	if (!names.length) return [];
	return [
		svg(
			"text",
			{ x: ROOTS - 1.3, class: "end strong" },
			svg("title", {}, all),
			all.length > 7 ? `${all.slice(0, 6)}…` : all,
		),
		svg("path", { class: "edge", d: `M${ROOTS - 1.1} 0H${ROOTS - 0.1}` }),
	];
}

/**
 * A dot for a reference, and a stroke for nil.
 * @param {Extent} object
 * @param {Edge[]} edges
 * @param {number} right the box's edge
 */
function drawSlots(object, edges, right) {
	const slots = Math.min(object.refs, MOST_SLOTS);

	return Array.from({ length: slots }, (_, slot) => {
		const x = right - (slots - slot) * SLOT;
		const to =
			edges.find((edge) => edge.from === object.offset && edge.slot === slot)
				?.to ?? NONE;

		return svg(
			"g",
			{ class: "slot" },
			svg("title", {}, `slot ${slot}: ${address(to)}`),
			svg("rect", { x, y: -BOX / 2, width: SLOT, height: BOX }),
			to === NONE
				? svg("path", {
						class: "link",
						d: `M${x} ${BOX / 2}l${SLOT} ${-BOX}`,
					})
				: svg("circle", {
						cx: x + SLOT / 2,
						cy: slotHeight(slot, object),
						r: 0.17,
					}),
		);
	});
}

/** Each slot's arrow leaves at its own height. @type {(slot: number, object: Extent) => number} */
const slotHeight = (slot, { refs }) =>
	0.6 - (0.75 * Math.min(slot + 0.5, MOST_SLOTS)) / Math.min(refs, MOST_SLOTS);

/**
 * @param {Scene} scene
 * @param {Extent} object
 * @param {boolean} reached
 */
function titleOf(scene, object, reached) {
	const name = scene.run.nameMadeAt(object.made).slice(0, 8);

	if (object.kind !== Kind.LIVE) return `${name} ${address(object.offset)} moved`;
	return `${name} ${address(object.offset)}${object.count ? ` · count ${object.count}` : ""}${reached ? "" : " · garbage"}`;
}

/**
 * @param {Scene} scene
 * @param {Census} census
 * @param {{width: number, height: number}} space
 */
export function drawGraph(scene, census, space) {
	const { edges, forwards, heap, lane } = scene;

	if (!edges) {
		const text = `${counted(census.blocks, "object")}: too many to draw with their references. Zoom into the map to see each one.`;

		return [html("h3", "", "Objects"), html("p", "quiet", text)];
	}
	const objects = heap
		.within(0, lane.size)
		.filter(
			({ kind, offset }) =>
				kind === Kind.LIVE || (kind === Kind.DEAD && forwards.has(offset)),
		);
	const scale = Math.max(1, Math.min(space.width / NARROWEST, space.height / 20));
	const room = { width: space.width / scale, height: space.height / scale };
	const pitch = Math.max(
		Math.min(2.6, (room.height - 2) / Math.max(objects.length, 1)),
		BOX + 0.25,
	);
	const rowOf = (/** @type {number} */ offset) =>
		objects.findIndex((object) => object.offset === offset);
	const right = Math.min(Math.max(room.width - 4.5, ROOTS + 9), ROOTS + 16);
	const reached = reachable(edges);

	/** @type {(from: number, to: number, x: number, dy: number, classes: string) => SVGElement} */
	const drawArrow = (from, to, x, dy, classes) => {
		const [start, end] = [(from + 0.5) * pitch + dy, (to + 0.5) * pitch - 0.45];
		const bend =
			right +
			Math.min(
				1.5 + 0.7 * Math.abs(to - from) + (to < from ? 0.5 : 0),
				1.3 * (room.width - right),
			);

		return svg("path", {
			class: classes,
			d: `M${x} ${start}H${right}C${bend} ${start} ${bend} ${end} ${right + 0.15} ${end}`,
		});
	};
	const boxes = objects.map((object, row) => {
		const alive = reached.has(object.offset);

		return svg(
			"g",
			{ transform: `translate(0 ${(row + 0.5) * pitch})` },
			...drawRoots(scene, object, edges),
			svg(
				"g",
				{
					class: `${inkClass(object)} ${alive ? "" : "garbage"} ${scene.isFocused(object) ? "focus" : ""}`,
				},
				svg("rect", {
					x: ROOTS,
					y: -BOX / 2,
					width: right - ROOTS,
					height: BOX,
				}),
				svg("text", { x: ROOTS + 0.4 }, titleOf(scene, object, alive)),
			),
			...(object.kind === Kind.LIVE ? drawSlots(object, edges, right) : []),
		);
	});
	const arrows = edges
		.filter(({ from, to }) => rowOf(from) >= 0 && rowOf(to) >= 0)
		.map(({ from, slot, to }) => {
			const object = objects[rowOf(from)];
			const x =
				right -
				Math.max(Math.min(object.refs, MOST_SLOTS) - slot - 0.5, 0) * SLOT;

			return drawArrow(
				rowOf(from),
				rowOf(to),
				x,
				slotHeight(slot, object),
				"edge",
			);
		});

	for (const [row, { kind, offset }] of objects.entries()) {
		if (kind === Kind.DEAD)
			arrows.push(
				drawArrow(
					row,
					rowOf(forwards.get(offset) ?? offset),
					right,
					0,
					"edge forward",
				),
			);
	}
	return [
		html("h3", "", "Roots, objects and references"),
		objects.length
			? drawing(room.width, objects.length * pitch, [...boxes, ...arrows], scale)
			: html("p", "quiet", "No objects."),
	];
}
