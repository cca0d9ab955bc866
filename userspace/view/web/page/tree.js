// SPDX-License-Identifier: GPL-2.0
/**
 * @file The buddy tree, an order to a level, with each order's free list beside it.
 *
 * A node is split exactly when it is not one block, so the extents tell the tree's shape. If it is
 * too large, the part around the latest block is drawn. Lengths are in rem.
 */
import { Group, Kind } from "page/abi.js";
import { drawing, html, svg } from "page/dom.js";
import { inkClass } from "page/inks.js";
import { drawOrders } from "page/lists.js";
import { pow2Up } from "page/rows.js";
import { exact, grouped } from "page/words.js";

/** @import { Extent, Span } from "page/abi.js" */
/** @import { Census } from "page/census.js" */
/** @import { Scene } from "page/scene.js" */
/** @typedef {Span & {face: Extent}} Leaf */

const LEVEL = 1.9;
const MOST_LEVELS = 9;
const MARGIN = 2.8;
const LIST = 7;
const NARROWEST_LEAF = 1.2;

/**
 * A span's blocks, or null if there are more than `most`. A guard cuts a block into several
 * extents, so the order is a surer guide to its size.
 * @param {Scene} scene
 * @param {Span} span
 * @param {number} most
 */
function leavesOf({ heap, lane }, span, most) {
	/** @type {Leaf[]} */
	const leaves = [];

	for (let offset = span.offset; offset < Math.min(span.offset + span.size, lane.size);) {
		const first = heap.at(offset);
		const size = first.groupKind === Group.ORDER && lane.orders[first.group]?.blockSize;

		if (!size) break;
		if (leaves.length === most) return null;
		leaves.push({
			offset,
			size,
			face:
				heap
					.within(offset, size)
					.find(({ kind }) => kind !== Kind.METADATA) ?? first,
		});
		offset += size;
	}
	return leaves;
}

/**
 * @param {Scene} scene
 * @param {number} most leaves
 */
function chooseSubtree(scene, most) {
	const focus = scene.focus?.offset ?? 0;

	for (let size = pow2Up(scene.lane.size); ; size /= 2) {
		const root = { offset: focus - (focus % size), size };
		const leaves = leavesOf(scene, root, most);

		if (leaves?.every((leaf) => size / leaf.size < 2 ** MOST_LEVELS))
			return { root, leaves };
	}
}

/**
 * @param {Scene} scene
 * @param {Leaf} leaf
 * @param {{x: number, y: number, width: number}} place
 */
function drawLeaf(scene, leaf, { x, y, width }) {
	const fits = (/** @type {string} */ text) => text && text.length * 0.55 < width - 0.2;
	const label = [scene.nameOf(leaf.face), String(leaf.offset)].find(fits) ?? "";

	return svg(
		"g",
		{ class: `${inkClass(leaf.face)} ${scene.isFocused(leaf) ? "focus" : ""}` },
		svg("title", {}, `${exact(leaf.size)} at ${leaf.offset}`),
		svg("rect", { x: x - width / 2, y: y - 0.65, width, height: 1.3, rx: 0.2 }),
		svg("text", { x, y, class: "middle" }, label),
	);
}

/**
 * @param {Scene} scene
 * @param {import("page/census.js").Tally | undefined} tally
 */
function listText(scene, tally) {
	const offsets = tally?.someFree.map((index) => scene.heap.get(index).offset).join(" → ");

	if (!tally || !offsets) return "–";
	return offsets.length <= 14 ? offsets : `${grouped(tally.free)} blocks`;
}

/**
 * @param {Scene} scene
 * @param {Census} census
 * @param {{width: number, height: number}} room
 */
export function drawTree(scene, census, room) {
	const across = Math.max(room.width - MARGIN - LIST, 2 * NARROWEST_LEAF);
	const { root, leaves } = chooseSubtree(scene, Math.floor(across / NARROWEST_LEAF));
	const tallyOf = (/** @type {number} */ order) =>
		census.filed(Group.ORDER).find(({ group }) => group === order);
	const smallest = Math.min(...leaves.map(({ size }) => size));
	const levels = scene.lane.orders
		.filter(({ blockSize }) => blockSize >= smallest && blockSize <= root.size)
		.reverse();
	const others = census
		.filed(Group.ORDER)
		.filter(
			({ group, free }) => free && !levels.some((level) => level.group === group),
		);
	const pitch = Math.max(
		Math.min(LEVEL * 1.9, (room.height - 2) / Math.max(levels.length, 1)),
		LEVEL * 0.8,
	);
	const yOf = (/** @type {number} */ size) =>
		pitch * (levels.findIndex(({ blockSize }) => blockSize === size) + 0.5);
	const column = across / leaves.length;
	const [lines, nodes] = [svg("g", {}), svg("g", {})];

	/** Draws a node over the leaves [first, end), and returns where. @type {(node: Span, first: number, end: number) => number} */
	const drawNode = (node, first, end) => {
		const [y, half] = [yOf(node.size), node.size / 2];

		if (end - first === 1 && leaves[first].size >= node.size) {
			const x = MARGIN + (first + 0.5) * column;

			nodes.append(
				drawLeaf(scene, leaves[first], {
					x,
					y,
					width: Math.min(column - 0.15, 4),
				}),
			);
			return x;
		}
		const middle =
			leaves.findLastIndex(({ offset }) => offset < node.offset + half) + 1;
		const children = [drawNode({ offset: node.offset, size: half }, first, middle)];

		if (middle < end)
			children.push(
				drawNode({ offset: node.offset + half, size: half }, middle, end),
			);
		const x = children.reduce((sum, each) => sum + each) / children.length;

		// An arena of an odd size has several roots, with nothing above them.
		if (node.offset + node.size > scene.lane.size) return x;
		lines.append(
			...children.map((to) =>
				svg("path", { class: "link", d: `M${x} ${y}L${to} ${yOf(half)}` }),
			),
		);
		nodes.append(svg("circle", { class: "split", cx: x, cy: y, r: 0.25 }));
		return x;
	};

	if (leaves.length) drawNode(root, 0, leaves.length);
	const labels = levels.flatMap(({ group, blockSize }) => [
		svg(
			"text",
			{ x: MARGIN - 0.4, y: yOf(blockSize), class: "end quiet" },
			exact(blockSize),
		),
		svg(
			"text",
			{ x: MARGIN + across + 0.6, y: yOf(blockSize) },
			listText(scene, tallyOf(group)),
		),
	]);
	const title =
		root.size < scene.lane.size
			? `Tree of the ${exact(root.size)} at ${root.offset}`
			: "Buddy tree";

	return [
		html(
			"h3",
			"spread",
			html("span", "", title),
			html("span", "lists-title", "Free lists"),
		),
		drawing(MARGIN + across + LIST, levels.length * pitch, [lines, nodes, ...labels]),
		...(others.length ? drawOrders(scene, others, "Free in other orders") : []),
	];
}
