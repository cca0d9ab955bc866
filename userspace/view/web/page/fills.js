// SPDX-License-Identifier: GPL-2.0
/** @file How a byte of the heap is drawn. Each fill has a colour of its name in colours.css. */
import { Colour, GroupKind, ExtentKind } from "page/abi.js";

/** From the bottom up, where one column of pixels must show several. Hatching backs up colour. */
export const FILLS = [
	{ name: "black", meaning: "black, scanned" },
	{ name: "grey", meaning: "grey, to be scanned" },
	{ name: "used", meaning: "used" },
	{ name: "wasted", meaning: "wasted", hatched: true },
	{ name: "metadata", meaning: "metadata" },
	{ name: "held", meaning: "held back" },
	{ name: "unusable", meaning: "unusable", hatched: true },
	{ name: "slot", meaning: "free in a slab" },
	{ name: "free", meaning: "free" },
];

/** Each fill's index, by its name in capitals: Fill.USED is 2. */
export const Fill = Object.fromEntries(FILLS.map(({ name }, i) => [name.toUpperCase(), i]));

/** @param {{kind: number, groupKind: number, colour: number}} extent */
export function fillOf({ kind, groupKind, colour }) {
	switch (kind) {
		case ExtentKind.FREE:
			return groupKind === GroupKind.CLASS ? Fill.SLOT : Fill.FREE;
		case ExtentKind.LIVE:
			if (colour === Colour.WHITE) return Fill.USED;
			return colour === Colour.BLACK ? Fill.BLACK : Fill.GREY;
		case ExtentKind.METADATA:
			return Fill.METADATA;
		case ExtentKind.CACHED:
		case ExtentKind.QUARANTINE:
			return Fill.HELD;
		default:
			return Fill.UNUSABLE;
	}
}

/** The same by a history's tag, for loops over every extent. */
export const FILL_OF_TAG = Uint8Array.from({ length: 256 }, (_, tag) =>
	fillOf({ kind: tag & 7, groupKind: (tag >> 3) & 7, colour: tag >> 6 }),
);

/**
 * The class that colours an element as the map colours this extent.
 * @param {Extent} extent
 */
export function fillClass(extent) {
	return `fill-${FILLS[fillOf(extent)].name}`;
}
