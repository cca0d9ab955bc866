// SPDX-License-Identifier: GPL-2.0
/** @file What a byte of the heap is doing. Each ink is a colour of the same name in colours.css. */
import { Colour, Group, Kind } from "page/abi.js";

/** @import { Extent } from "page/abi.js" */

/** From the bottom up, where one column of pixels must show several. Hatching backs up colour. */
export const INKS = [
	{ name: "black", meaning: "black, scanned" },
	{ name: "grey", meaning: "grey, to be scanned" },
	{ name: "used", meaning: "used" },
	{ name: "wasted", meaning: "wasted", hatched: true },
	{ name: "metadata", meaning: "metadata" },
	{ name: "held", meaning: "held back" },
	{ name: "lost", meaning: "unusable", hatched: true },
	{ name: "slot", meaning: "free in a slab" },
	{ name: "free", meaning: "free" },
];

export const Ink = {
	BLACK: 0,
	GREY: 1,
	USED: 2,
	WASTED: 3,
	METADATA: 4,
	HELD: 5,
	LOST: 6,
	SLOT: 7,
	FREE: 8,
};

/** @param {{kind: number, groupKind: number, colour: number}} extent */
export function inkOf({ kind, groupKind, colour }) {
	switch (kind) {
		case Kind.FREE:
			return groupKind === Group.CLASS ? Ink.SLOT : Ink.FREE;
		case Kind.LIVE:
			return colour === Colour.BLACK
				? Ink.BLACK
				: colour === Colour.GREY
					? Ink.GREY
					: Ink.USED;
		case Kind.METADATA:
			return Ink.METADATA;
		case Kind.CACHED:
		case Kind.QUARANTINE:
			return Ink.HELD;
		default:
			return Ink.LOST;
	}
}

/** The same by a history's tag, for loops over every extent. */
export const INK_OF_TAG = Uint8Array.from({ length: 256 }, (_, tag) =>
	inkOf({ kind: tag & 7, groupKind: (tag >> 3) & 7, colour: tag >> 6 }),
);

/**
 * The class that colours an element as the map colours this extent.
 * @param {Extent} extent
 */
export function inkClass(extent) {
	return `ink-${INKS[inkOf(extent)].name}`;
}
