// SPDX-License-Identifier: GPL-2.0
/** @file How the page words sizes, events, failures and extents. */
import { Group, Kind, NONE, Type } from "page/abi.js";
import { Ink } from "page/inks.js";

/** @import { Extent, HeapEvent } from "page/abi.js" */
/** @import { Census } from "page/census.js" */
/** @import { Scene } from "page/scene.js" */

const UNITS = ["", "K", "M", "G", "T", "P", "E"];
const COLOURS = ["white", "grey", "black"];
const STATUSES = [
	"ok",
	"no-memory",
	"invalid-argument",
	"double-free",
	"invalid-free",
	"overflow",
	"use-after-free",
	"corrupt",
];
const KINDS = [
	"Free",
	"In use",
	"Metadata",
	"In a per-CPU cache",
	"In quarantine",
	"Dead",
	"Unusable",
];
export const PHASES = ["done", "marking", "sweeping", "copying", "compacting", "minor collection"];

/**
 * Exact, as a script would spell it: 100, 4K.
 * @param {number} size
 */
export function exact(size) {
	let unit = 0;

	for (; size && size % 1024 === 0; unit++) size /= 1024;
	return size + UNITS[unit];
}

/**
 * To three figures, once it is too long to take in: 4000, 12.5K.
 * @param {number} size
 */
export function about(size) {
	let unit = 0;

	if (size < 10000) return exact(Math.round(size));
	for (; size >= 1000; unit++) size /= 1024;
	return Number(size.toPrecision(3)) + UNITS[unit];
}

/** Written out, since the browser's own formatter takes long to start. @param {number} number */
export const grouped = (number) => String(number).replace(/\B(?=(\d{3})+$)/g, ",");
/** @param {number} ratio NaN if it is not known */
export const percent = (ratio) => (Number.isNaN(ratio) ? "-" : `${Math.round(100 * ratio)}%`);
/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
/** @param {number} offset */
export const address = (offset) => (offset === NONE ? "nil" : `@${offset}`);

/**
 * @param {HeapEvent} event
 * @param {Scene} scene
 */
export function describeEvent({ type, detail, offset, size, requested, other }, { run, lane }) {
	const block = `${exact(size)} at ${offset}`;
	const waste = size > requested && !lane.collected ? `, wasting ${size - requested}` : "";
	const holder =
		offset === NONE
			? run.rootName(requested)
			: `slot ${requested} of ${address(offset)}`;

	return {
		[Type.ALLOC]: `${lane.collected ? "new object of" : "take"} ${block}${waste}`,
		[Type.FREE]: `free ${block}`,
		[Type.REALLOC]: `${other === offset ? "resize in place" : `move from ${other}`}: now ${block}${waste}`,
		[Type.FAIL]: "no memory",
		[Type.REJECT]: `rejected: ${STATUSES[detail]}`,
		[Type.RECLAIM]: `reclaim ${block}`,
		[Type.SPLIT]: `split ${block}`,
		[Type.MERGE]: `merge into ${block}`,
		[Type.SLAB_GROW]: `new slab at ${offset} for class ${exact(other)}`,
		[Type.SLAB_SHRINK]: `give back the slab at ${offset}`,
		[Type.REFILL]: `cache ${block}`,
		[Type.DRAIN]: `release ${block}`,
		[Type.PHASE]: PHASES[detail],
		[Type.MARK]: `${address(offset)} ${COLOURS[detail]}`,
		[Type.COPY]: `copy ${address(other)} to ${address(offset)}`,
		[Type.COUNT]: `count of ${address(offset)} = ${other}`,
		[Type.EDGE]: `${holder} → ${address(other)}`,
	}[type];
}

/**
 * Whether memory was short, or only in pieces, as view/explain.c tells it. To record that sentence
 * would take a walk of the whole heap at each failure, and a run may have thousands.
 * @param {{requested: number, size: number}} failure
 * @param {Census} census
 */
export function describeFailure({ requested, size }, { bytes, largestFree }) {
	const wanted = Math.max(requested, 1);
	const free = bytes[Ink.FREE] + bytes[Ink.SLOT];
	const rounding =
		largestFree >= wanted ? ", too little after rounding, headers and alignment" : "";

	if (free < wanted)
		return `Memory is short: ${grouped(wanted)} bytes wanted, only ${grouped(free)} free.`;
	if (largestFree === free)
		return `Memory is short: the one free block is ${grouped(free)}${rounding}.`;
	if (free < size)
		return `Memory is short: that takes ${grouped(size)} bytes, and only ${grouped(free)} are free.`;
	return `Memory is fragmented: ${grouped(free)} bytes free, but the largest block is ${grouped(largestFree)}${rounding}.`;
}

/**
 * Lines for the details on hover.
 * @param {Extent} extent
 * @param {Scene} scene
 */
export function describeExtent(extent, scene) {
	const { run, lane } = scene;
	const { offset, size, kind, groupKind, group, requested, made } = extent;
	const name = scene.nameOf(extent);
	const lines = [
		`${name ? `${name}: ` : ""}${KINDS[kind]}`,
		`${counted(size, "byte")} at ${offset}`,
	];

	if (kind === Kind.LIVE && lane.collected) {
		lines.push(
			`${counted(extent.refs, "slot")} and ${counted(requested, "data byte")}`,
		);
		if (extent.count) lines.push(`reference count ${extent.count}`);
		if (extent.colour) lines.push(`marked ${COLOURS[extent.colour]}`);
	} else if (kind === Kind.LIVE) {
		lines.push(`${grouped(requested)} asked for, ${grouped(size - requested)} wasted`);
	}
	if (groupKind === Group.ORDER) lines.push(`order ${group}`);
	if (groupKind === Group.CLASS) lines.push(`in a slab of class ${exact(group)}`);
	if (kind === Kind.LIVE && made)
		lines.push(`from step ${grouped(made)}: ${run.request(made)}`);
	return lines;
}
