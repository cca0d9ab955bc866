// SPDX-License-Identifier: GPL-2.0
/** @file Free blocks as lists: one in its own order, or a line for each bin or order. */
import { GroupKind } from "page/abi.js";
import { html, quiet } from "page/dom.js";
import { exact, grouped } from "page/text.js";

const BLOCKS_A_BIN = 3;

/**
 * @param {Frame} frame
 * @param {Span[]} blocks
 * @param {number} total of which these are the first
 * @param {string} classes
 */
function drawBlocks(frame, blocks, total, classes = "") {
	const items = blocks.map((block) => {
		const style = `node fill-free ${frame.isFocused(block) ? "focus" : ""}`;
		const size = html("b", "", exact(block.size));

		return html("span", "", html("span", style, size, ` at ${block.offset}`));
	});

	if (total > blocks.length) items.push(quiet(`${grouped(total - blocks.length)} more`));
	if (!items.length) items.push(quiet("Empty."));
	return html("div", `blocks ${classes}`, ...items);
}

/**
 * The list's order is recorded after each request, so within one it is shown as it was.
 * @param {Frame} frame
 */
export function drawFreeList(frame) {
	const lists = frame.totals.groupsOf(GroupKind.LIST);

	if (!frame.recording.hasFreeList) {
		const { someFree = [], free = 0 } = lists[0] ?? {};
		const blocks = someFree.map((index) => frame.heap.get(index));

		return [html("h3", "", "Free space, by address"), drawBlocks(frame, blocks, free)];
	}
	const blocks = frame.recording.freeList(frame.settled);
	const total = frame.inner ? 0 : lists.reduce((sum, { free }) => sum + free, 0);
	const title = frame.inner ? "Free list, before this request" : "Free list, from its head";

	return [html("h3", "", title), drawBlocks(frame, blocks, total, "linked")];
}

/** @param {Frame} frame */
export function drawBins(frame) {
	const bins = frame.totals.groupsOf(GroupKind.BIN).filter(({ free }) => free);
	const rows = bins.map(({ group, free, someFree }) => {
		const blocks = someFree.slice(0, BLOCKS_A_BIN).map((i) => frame.heap.get(i));
		const key = html("b", "key", exact(group));

		return html("div", "row", key, drawBlocks(frame, blocks, free));
	});

	return [html("h3", "", "Free blocks, by bin and address"), ...rows];
}

/**
 * A buddy's free blocks, in a line.
 * @param {Frame} frame
 * @param {GroupTotal[]} orders
 * @param {string} title
 */
export function drawOrders(frame, orders, title) {
	const sizes = frame.recording.orders.map(({ blockSize }) => exact(blockSize));
	const counts = orders
		.filter(({ free }) => free)
		.map(({ group, free }) => `${grouped(free)}×${sizes[group]}`);

	return [html("h3", "", title), html("p", "quiet", counts.join(", ") || "Nothing.")];
}
