// SPDX-License-Identifier: GPL-2.0
/** @file The structures that are bitmaps: slabs by class, and chunks. 1 is in use. */
import { Group, Kind } from "page/abi.js";
import { html } from "page/dom.js";
import { counted, exact, grouped, percent } from "page/words.js";

/** @import { GroupInfo } from "page/abi.js" */
/** @import { Census, Tally } from "page/census.js" */
/** @import { Scene } from "page/scene.js" */

const BITS_A_SLAB = 32;
const BITS_IN_FOCUS = 256;
const SLABS_A_CLASS = 4;

/**
 * The bits from `first` to `end`, in groups of eight. Bit 0 is for the `unit` bytes at `offset`.
 * @param {Scene} scene
 * @param {{offset: number, unit: number, first: number, end: number}} bitmap
 */
function drawBits(scene, { offset, unit, first, end }) {
	const marksFocus = (scene.focus?.size ?? 0) < unit * (end - first);
	const bits = html("span", "bits");

	for (let byte = first; byte < end; byte += 8) {
		const group = bits.appendChild(html("span", ""));

		// Like bits share an element, since laying elements out is most of the cost of a seek.
		for (let bit = byte, run = group; bit < Math.min(byte + 8, end); bit++) {
			const span = { offset: offset + bit * unit, size: unit };
			const set = scene.heap.at(span.offset).kind !== Kind.FREE;
			const classes = `${set ? "ink-used" : "clear"} ${marksFocus && scene.isFocused(span) ? "focus" : ""}`;

			if (run.className !== classes)
				run = group.appendChild(html("span", classes));
			run.textContent += set ? "1" : "0";
		}
	}
	return bits;
}

/**
 * At most `most` of a bitmap's bits: the first, or those around the latest block.
 * @param {Scene} scene
 * @param {{offset: number, unit: number, count: number}} bitmap
 * @param {number} most
 */
function drawBitmap(scene, { offset, unit, count }, most) {
	const focused = scene.focus && scene.isFocused({ offset, size: unit * count });
	const bit = focused ? Math.max((scene.focus?.offset ?? 0) - offset, 0) / unit : 0;
	const first = Math.floor(bit / most) * most;
	const end = Math.min(first + most, count);
	const bits = drawBits(scene, { offset, unit, first, end });

	if (end < count) bits.append(html("span", "quiet", "…"));
	return html("div", "row", html("span", "key", String(offset + first * unit)), bits);
}

/**
 * The offsets of a class's first slabs, if it has few, and of the one with the latest block.
 * @param {Scene} scene
 * @param {Tally} tally
 * @param {number} slabSize
 */
function slabsToDraw({ heap, focus }, tally, slabSize) {
	const inClass = (/** @type {number} */ index) =>
		heap.get(index).groupKind === Group.CLASS && heap.get(index).group === tally.group;
	const count = tally.bytes / slabSize;
	const slabs = [];

	for (
		let i = tally.first;
		count <= SLABS_A_CLASS && slabs.length < count && i < heap.count;
	) {
		const { offset } = heap.get(i);

		if (inClass(i)) slabs.push(offset);
		i = heap.find(offset - (offset % slabSize) + slabSize - 1) + 1;
	}
	if (!slabs.length && focus && inClass(heap.find(focus.offset)))
		slabs.push(focus.offset - (focus.offset % slabSize));
	return slabs;
}

/**
 * @param {Scene} scene
 * @param {Tally} tally
 * @param {GroupInfo} info
 */
function drawClass(scene, tally, { blockSize, slabSize }) {
	const [count, slabs] = [
		Math.floor(slabSize / blockSize),
		Math.ceil(tally.bytes / slabSize),
	];
	const meter = html("span", "meter", html("span", "ink-used"));
	const summary = `${grouped(tally.live)} of ${grouped(count * slabs)} in ${counted(slabs, "slab")}`;

	meter.style.setProperty("--full", percent(tally.live / (count * slabs)));
	return html(
		"div",
		"class",
		html(
			"div",
			"row",
			html("b", "key", exact(blockSize)),
			meter,
			html("span", "", summary),
		),
		...slabsToDraw(scene, tally, slabSize).map((offset) => {
			const most = slabs > SLABS_A_CLASS ? BITS_IN_FOCUS / 2 : BITS_A_SLAB;

			return drawBitmap(scene, { offset, unit: blockSize, count }, most);
		}),
	);
}

/**
 * @param {Scene} scene
 * @param {Census} census
 */
export function drawSlabs(scene, census) {
	const classes = census.filed(Group.CLASS).flatMap((tally) => {
		const info = scene.lane.groups.find(
			({ kind, group }) => kind === Group.CLASS && group === tally.group,
		);

		return info ? [drawClass(scene, tally, info)] : [];
	});

	return [
		html("h3", "", "Size classes, and their slabs’ bitmaps"),
		...(classes.length ? classes : [html("p", "quiet", "No slabs.")]),
	];
}

/**
 * @param {Scene} scene
 * @param {GroupInfo} info
 */
export function drawChunks(scene, { blockSize }) {
	const bitmap = {
		offset: 0,
		unit: blockSize,
		count: Math.floor(scene.lane.size / blockSize),
	};

	return [
		html("h3", "", `Bitmap: a bit for each ${exact(blockSize)} bytes`),
		drawBitmap(scene, bitmap, BITS_IN_FOCUS),
	];
}
