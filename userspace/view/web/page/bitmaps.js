// SPDX-License-Identifier: GPL-2.0
/** @file The structures that are bitmaps: slabs by class, and chunks. 1 is in use. */
import { GroupKind, ExtentKind } from "page/abi.js";
import { html, quiet } from "page/dom.js";
import { counted, exact, grouped, percent } from "page/text.js";

const BITS_A_SLAB = 32;
const BITS_IN_FOCUS = 256;
const SLABS_A_CLASS = 4;

/**
 * The bits from `first` to `end`, in groups of eight. Bit 0 is for the `unit` bytes at `offset`.
 * @param {Frame} frame
 * @param {{offset: number, unit: number, first: number, end: number}} bitmap
 */
function drawBits(frame, { offset, unit, first, end }) {
	const marksFocus = (frame.focus?.size ?? 0) < unit * (end - first);
	const bits = html("span", "bits");

	for (let byte = first; byte < end; byte += 8) {
		const group = bits.appendChild(html("span", ""));

		// Like bits share an element, since laying elements out is most of the cost of a seek.
		for (let bit = byte, run = group; bit < Math.min(byte + 8, end); bit++) {
			const span = { offset: offset + bit * unit, size: unit };
			const set = frame.heap.at(span.offset).kind !== ExtentKind.FREE;
			const classes = `${set ? "fill-used" : "clear"} ${marksFocus && frame.isFocused(span) ? "focus" : ""}`;

			if (run.className !== classes)
				run = group.appendChild(html("span", classes));
			run.textContent += set ? "1" : "0";
		}
	}
	return bits;
}

/**
 * At most `most` of a bitmap's bits: the first, or those around the latest block.
 * @param {Frame} frame
 * @param {{offset: number, unit: number, count: number}} bitmap
 * @param {number} most
 */
function drawBitmap(frame, { offset, unit, count }, most) {
	const focused = frame.focus && frame.isFocused({ offset, size: unit * count });
	const bit = focused ? Math.max((frame.focus?.offset ?? 0) - offset, 0) / unit : 0;
	const first = Math.floor(bit / most) * most;
	const end = Math.min(first + most, count);
	const bits = drawBits(frame, { offset, unit, first, end });

	if (end < count) bits.append(quiet("…"));
	return html("div", "row", html("span", "key", String(offset + first * unit)), bits);
}

/**
 * The offsets of a class's first slabs, if it has few, and of the one with the latest block.
 * @param {Frame} frame
 * @param {GroupTotal} total
 * @param {number} slabSize
 */
function slabsToDraw({ heap, focus }, total, slabSize) {
	const inClass = (/** @type {number} */ index) =>
		heap.get(index).groupKind === GroupKind.CLASS &&
		heap.get(index).group === total.group;
	const count = total.bytes / slabSize;
	const wanted = count <= SLABS_A_CLASS ? count : 0;
	const slabs = [];

	for (let i = total.first; slabs.length < wanted && i < heap.count;) {
		const { offset } = heap.get(i);

		if (inClass(i)) slabs.push(offset);
		i = heap.find(offset - (offset % slabSize) + slabSize - 1) + 1;
	}
	if (!slabs.length && focus && inClass(heap.find(focus.offset)))
		slabs.push(focus.offset - (focus.offset % slabSize));
	return slabs;
}

/**
 * @param {Frame} frame
 * @param {GroupTotal} total
 * @param {GroupInfo} info
 */
function drawClass(frame, total, { blockSize, slabSize }) {
	const count = Math.floor(slabSize / blockSize);
	const slabs = Math.ceil(total.bytes / slabSize);
	const most = slabs > SLABS_A_CLASS ? BITS_IN_FOCUS / 2 : BITS_A_SLAB;
	const meter = html("span", "meter", html("span", "fill-used"));
	const summary = `${grouped(total.live)} of ${grouped(count * slabs)} in ${counted(slabs, "slab")}`;
	const key = html("b", "key", exact(blockSize));
	const heading = html("div", "row", key, meter, html("span", "", summary));
	const bitmaps = slabsToDraw(frame, total, slabSize).map((offset) =>
		drawBitmap(frame, { offset, unit: blockSize, count }, most),
	);

	meter.style.setProperty("--full", percent(total.live / (count * slabs)));
	return html("div", "class", heading, ...bitmaps);
}

/** @param {Frame} frame */
export function drawSlabs(frame) {
	const classes = frame.totals.groupsOf(GroupKind.CLASS).flatMap((total) => {
		const info = frame.recording.groups.find(
			({ kind, group }) => kind === GroupKind.CLASS && group === total.group,
		);

		return info ? [drawClass(frame, total, info)] : [];
	});

	return [
		html("h3", "", "Size classes, and their slabs’ bitmaps"),
		...(classes.length ? classes : [html("p", "quiet", "No slabs.")]),
	];
}

/**
 * @param {Frame} frame
 * @param {GroupInfo} info
 */
export function drawChunks(frame, { blockSize }) {
	const count = Math.floor(frame.recording.size / blockSize);

	return [
		html("h3", "", `Bitmap: a bit for each ${exact(blockSize)} bytes`),
		drawBitmap(frame, { offset: 0, unit: blockSize, count }, BITS_IN_FOCUS),
	];
}
