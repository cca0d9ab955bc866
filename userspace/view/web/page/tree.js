// SPDX-License-Identifier: GPL-2.0
/**
 * @file The buddy tree, an order to a level, with each order's free list beside it.
 *
 * A node is split exactly when it is not one block, so the extents tell the tree's shape. If it is
 * too large, the part around the latest block is drawn. Lengths are in rem.
 */
import { GroupKind, ExtentKind } from "page/abi.js";
import { drawing, html, path, svg } from "page/dom.js";
import { fillClass } from "page/fills.js";
import { drawOrders } from "page/lists.js";
import { clamp, pow2Up } from "page/math.js";
import { exact, grouped } from "page/text.js";

/** @typedef {Span & {extent: Extent}} Leaf */

const LEVEL = 1.9;
const MAX_LEVELS = 9;
const MARGIN = 2.8;
const LIST = 7;
const NARROWEST_LEAF = 1.2;

/** @param {Extent} extent */
const isPayload = ({ kind }) => kind !== ExtentKind.METADATA;

/**
 * A span's blocks, or null if there are more than `most`. A guard cuts a block into several
 * extents, so the order is a surer guide to its size.
 * @param {Frame} frame
 * @param {Span} span
 * @param {number} most
 */
function leavesOf({ heap, recording }, span, most) {
	/** @type {Leaf[]} */
	const leaves = [];
	const end = Math.min(span.offset + span.size, recording.size);

	for (let offset = span.offset; offset < end;) {
		const first = heap.at(offset);
		const order = first.groupKind === GroupKind.ORDER && recording.orders[first.group];

		if (!order) break;
		if (leaves.length === most) return null;
		const size = order.blockSize;
		const extent = heap.within(offset, size).find(isPayload) ?? first;

		leaves.push({ offset, size, extent });
		offset += size;
	}
	return leaves;
}

/**
 * @param {Frame} frame
 * @param {number} most leaves
 */
function chooseSubtree(frame, most) {
	const focus = frame.focus?.offset ?? 0;

	for (let size = pow2Up(frame.recording.size); ; size /= 2) {
		const root = { offset: focus - (focus % size), size };
		const leaves = leavesOf(frame, root, most);

		if (leaves?.every((leaf) => size / leaf.size < 2 ** MAX_LEVELS))
			return { root, leaves };
	}
}

/**
 * @param {Frame} frame
 * @param {Leaf} leaf
 * @param {{x: number, y: number, width: number}} place
 */
function drawLeaf(frame, leaf, { x, y, width }) {
	const fits = (/** @type {string} */ text) => text && text.length * 0.55 < width - 0.2;
	const label = [frame.nameOf(leaf.extent), String(leaf.offset)].find(fits) ?? "";

	return svg(
		"g",
		{ class: `${fillClass(leaf.extent)} ${frame.isFocused(leaf) ? "focus" : ""}` },
		svg("title", {}, `${exact(leaf.size)} at ${leaf.offset}`),
		svg("rect", { x: x - width / 2, y: y - 0.65, width, height: 1.3, rx: 0.2 }),
		svg("text", { x, y, class: "middle" }, label),
	);
}

/**
 * @param {Frame} frame
 * @param {number} order
 */
function listText(frame, order) {
	const total = frame.totals.groupsOf(GroupKind.ORDER).find(({ group }) => group === order);
	const offsets = total?.someFree.map((index) => frame.heap.get(index).offset).join(" → ");

	if (!total || !offsets) return "–";
	return offsets.length <= 14 ? offsets : `${grouped(total.free)} blocks`;
}

/**
 * @param {Frame} frame
 * @param {Area} area
 */
export function drawTree(frame, area) {
	const across = Math.max(area.width - MARGIN - LIST, 2 * NARROWEST_LEAF);
	const { root, leaves } = chooseSubtree(frame, Math.floor(across / NARROWEST_LEAF));
	const orders = frame.totals.groupsOf(GroupKind.ORDER);
	const smallest = Math.min(...leaves.map(({ size }) => size));
	const levels = frame.recording.orders
		.filter(({ blockSize }) => blockSize >= smallest && blockSize <= root.size)
		.reverse();
	const others = orders.filter(
		({ group, free }) => free && !levels.some((level) => level.group === group),
	);
	const levelHeight = (area.height - 2) / Math.max(levels.length, 1);
	const pitch = clamp(levelHeight, LEVEL * 0.8, LEVEL * 1.9);
	const yOf = (/** @type {number} */ size) =>
		pitch * (levels.findIndex(({ blockSize }) => blockSize === size) + 0.5);
	const column = across / leaves.length;
	const [lines, nodes] = [svg("g", {}), svg("g", {})];

	/** Draws a node over the leaves [first, end), and returns where. @type {(node: Span, first: number, end: number) => number} */
	const drawNode = (node, first, end) => {
		const [y, half] = [yOf(node.size), node.size / 2];

		if (end - first === 1 && leaves[first].size >= node.size) {
			const x = MARGIN + (first + 0.5) * column;
			const width = Math.min(column - 0.15, 4);

			nodes.append(drawLeaf(frame, leaves[first], { x, y, width }));
			return x;
		}
		const upper = node.offset + half;
		const middle = leaves.findLastIndex(({ offset }) => offset < upper) + 1;
		const children = [drawNode({ offset: node.offset, size: half }, first, middle)];

		if (middle < end)
			children.push(drawNode({ offset: upper, size: half }, middle, end));
		const x = children.reduce((sum, each) => sum + each) / children.length;

		// An arena of an odd size has several roots, with nothing above them.
		if (node.offset + node.size > frame.recording.size) return x;
		for (const to of children)
			lines.append(path("link", `M${x} ${y}L${to} ${yOf(half)}`));
		nodes.append(svg("circle", { class: "split", cx: x, cy: y, r: 0.25 }));
		return x;
	};

	if (leaves.length) drawNode(root, 0, leaves.length);
	const labels = levels.flatMap(({ group, blockSize }) => {
		const y = yOf(blockSize);

		return [
			svg("text", { x: MARGIN - 0.4, y, class: "end quiet" }, exact(blockSize)),
			svg("text", { x: MARGIN + across + 0.6, y }, listText(frame, group)),
		];
	});
	const title =
		root.size < frame.recording.size
			? `Tree of the ${exact(root.size)} at ${root.offset}`
			: "Buddy tree";
	const headings = [html("span", "", title), html("span", "lists-title", "Free lists")];

	return [
		html("h3", "spread", ...headings),
		drawing(MARGIN + across + LIST, levels.length * pitch, [lines, nodes, ...labels]),
		...(others.length ? drawOrders(frame, others, "Free in other orders") : []),
	];
}
