// SPDX-License-Identifier: GPL-2.0
/** @file Free blocks as lists: one in its own order, or a line for each bin or order. */
import { Group } from "page/abi.js";
import { html } from "page/dom.js";
import { exact, grouped } from "page/words.js";

/** @import { Span } from "page/abi.js" */
/** @import { Census } from "page/census.js" */
/** @import { Scene } from "page/scene.js" */

const BLOCKS_A_BIN = 3;

/**
 * @param {Scene} scene
 * @param {Span[]} blocks
 * @param {number} total of which these are the first
 * @param {string} classes
 */
function drawBlocks(scene, blocks, total, classes) {
	const drawBlock = (/** @type {Span} */ block) =>
		html(
			"span",
			`node ink-free ${scene.isFocused(block) ? "focus" : ""}`,
			html("b", "", exact(block.size)),
			` at ${block.offset}`,
		);
	const items = blocks.map((block) => html("span", "", drawBlock(block)));

	if (total > blocks.length)
		items.push(html("span", "quiet", `${grouped(total - blocks.length)} more`));
	return html(
		"div",
		`blocks ${classes}`,
		...(items.length ? items : [html("span", "quiet", "Empty.")]),
	);
}

/**
 * The list's order is recorded after each request, so within one it is shown as it was.
 * @param {Scene} scene
 * @param {Census} census
 */
export function drawFreeList(scene, census) {
	if (!scene.lane.hasFreeList) {
		const { someFree = [], free = 0 } = census.filed(Group.LIST)[0] ?? {};

		return [
			html("h3", "", "Free space, by address"),
			drawBlocks(
				scene,
				someFree.map((index) => scene.heap.get(index)),
				free,
				"",
			),
		];
	}
	const blocks = scene.lane.freeList(scene.settled);
	const total = scene.inner
		? 0
		: census.filed(Group.LIST).reduce((sum, { free }) => sum + free, 0);

	return [
		html(
			"h3",
			"",
			scene.inner ? "Free list, before this request" : "Free list, from its head",
		),
		drawBlocks(scene, blocks, total, "linked"),
	];
}

/**
 * @param {Scene} scene
 * @param {Census} census
 */
export function drawBins(scene, census) {
	const bins = census.filed(Group.BIN).filter(({ free }) => free);

	return [
		html("h3", "", "Free blocks, by bin and address"),
		...bins.map(({ group, free, someFree }) => {
			const blocks = someFree
				.slice(0, BLOCKS_A_BIN)
				.map((index) => scene.heap.get(index));

			return html(
				"div",
				"row",
				html("b", "key", exact(group)),
				drawBlocks(scene, blocks, free, ""),
			);
		}),
	];
}

/**
 * A buddy's free blocks, in a line.
 * @param {Scene} scene
 * @param {import("page/census.js").Tally[]} orders
 * @param {string} title
 */
export function drawOrders(scene, orders, title) {
	const counts = orders
		.filter(({ free }) => free)
		.map(
			({ group, free }) =>
				`${grouped(free)}×${exact(scene.lane.orders[group].blockSize)}`,
		);

	return [html("h3", "", title), html("p", "quiet", counts.join(", ") || "Nothing.")];
}
