// SPDX-License-Identifier: GPL-2.0
/** @file Free blocks as lists: one in its own order, or a line for each bin or order. */
import { GroupKind } from "page/abi.js";
import { html, quiet } from "page/dom.js";
import { exact, grouped } from "page/text.js";

/** @import { Span } from "page/abi.js" */
/** @import { GroupTotal, Totals } from "page/totals.js" */
/** @import { Frame } from "page/frame.js" */

const BLOCKS_A_BIN = 3;

/**
 * @param {Frame} frame
 * @param {Span[]} blocks
 * @param {number} total of which these are the first
 * @param {string} classes
 */
function drawBlocks(frame, blocks, total, classes = "") {
	const drawBlock = (/** @type {Span} */ block) =>
		html(
			"span",
			`node fill-free ${frame.isFocused(block) ? "focus" : ""}`,
			html("b", "", exact(block.size)),
			` at ${block.offset}`,
		);
	const items = blocks.map((block) => html("span", "", drawBlock(block)));

	if (total > blocks.length) items.push(quiet(`${grouped(total - blocks.length)} more`));
	if (!items.length) items.push(quiet("Empty."));
	return html("div", `blocks ${classes}`, ...items);
}

/**
 * The list's order is recorded after each request, so within one it is shown as it was.
 * @param {Frame} frame
 * @param {Totals} totals
 */
export function drawFreeList(frame, totals) {
	if (!frame.recording.hasFreeList) {
		const { someFree = [], free = 0 } = totals.groupsOf(GroupKind.LIST)[0] ?? {};
		const blocks = someFree.map((index) => frame.heap.get(index));

		return [html("h3", "", "Free space, by address"), drawBlocks(frame, blocks, free)];
	}
	const blocks = frame.recording.freeList(frame.settled);
	const total = frame.inner
		? 0
		: totals.groupsOf(GroupKind.LIST).reduce((sum, { free }) => sum + free, 0);
	const title = frame.inner ? "Free list, before this request" : "Free list, from its head";

	return [html("h3", "", title), drawBlocks(frame, blocks, total, "linked")];
}

/**
 * @param {Frame} frame
 * @param {Totals} totals
 */
export function drawBins(frame, totals) {
	const bins = totals.groupsOf(GroupKind.BIN).filter(({ free }) => free);

	return [
		html("h3", "", "Free blocks, by bin and address"),
		...bins.map(({ group, free, someFree }) => {
			const blocks = someFree
				.slice(0, BLOCKS_A_BIN)
				.map((index) => frame.heap.get(index));
			const key = html("b", "key", exact(group));

			return html("div", "row", key, drawBlocks(frame, blocks, free));
		}),
	];
}

/**
 * A buddy's free blocks, in a line.
 * @param {Frame} frame
 * @param {GroupTotal[]} orders
 * @param {string} title
 */
export function drawOrders(frame, orders, title) {
	const counts = orders
		.filter(({ free }) => free)
		.map(
			({ group, free }) =>
				`${grouped(free)}×${exact(frame.recording.orders[group].blockSize)}`,
		);

	return [html("h3", "", title), html("p", "quiet", counts.join(", ") || "Nothing.")];
}
