// SPDX-License-Identifier: GPL-2.0
/** @file The page's text: numbers, extents, and the messages of view/text/messages.c. */
import { EventType, ExtentKind, GroupKind, MessageId, NONE } from "page/abi.js";
import { byId } from "page/dom.js";
import { Fill } from "page/fills.js";

/** @typedef {Record<"statuses" | "phases" | "colours", string[]>} Names */
/** @type {Names & {messages: {clause: string, label: string}[]}} */
const wording = JSON.parse(byId("wording", HTMLScriptElement).text);

export const { messages, statuses, phases, colours } = wording;

const UNITS = ["", "K", "M", "G", "T", "P", "E"];
const KINDS = {
	[ExtentKind.FREE]: "Free",
	[ExtentKind.LIVE]: "In use",
	[ExtentKind.METADATA]: "Metadata",
	[ExtentKind.CACHED]: "In a per-CPU cache",
	[ExtentKind.QUARANTINE]: "In quarantine",
	[ExtentKind.DEAD]: "Dead",
	[ExtentKind.UNUSABLE]: "Unusable",
};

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

/** The browser's own formatter takes long to start. @param {number | string} number */
export const grouped = (number) => String(number).replace(/\B(?=(\d{3})+$)/g, ",");
/** @param {number} ratio NaN if it is not known */
export const percent = (ratio) => (Number.isNaN(ratio) ? "-" : `${Math.round(100 * ratio)}%`);
/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
/** @param {number} offset */
export const address = (offset) => (offset === NONE ? "nil" : `@${offset}`);

/**
 * Fills in a template, as messages.h describes.
 * @param {string} template
 * @param {Record<string, number | string>} values
 */
function format(template, values) {
	return template.replace(/{(\w+):?(.?)}/g, (_, name, style) => {
		const value = values[name];

		if (typeof value === "string") return value;
		if (style === "s") return value === 1 ? "" : "s";
		return style === "K" ? exact(value) : style === "@" ? address(value) : `${value}`;
	});
}

/**
 * @param {HeapEvent} event
 * @param {Frame} frame
 */
export function describeEvent(event, { run, recording }) {
	const { type, detail, offset, size, requested, other } = event;
	const allocates = type === EventType.ALLOC || type === EventType.REALLOC;
	const wasted = allocates && !recording.collected ? size - requested : 0;
	const names = { status: statuses[detail], phase: phases[detail], colour: colours[detail] };
	const values = { ...event, ...names, wasted, root: run.rootName(requested) };
	const label = (/** @type {number} */ id) => format(messages[id].label, values);
	let id = type;

	if (type === EventType.ALLOC && recording.collected) id = MessageId.NEW_OBJECT;
	if (type === EventType.REALLOC && other === offset) id = MessageId.RESIZED;
	if (type === EventType.EDGE && offset === NONE) id = MessageId.ROOT_SET;
	return label(id) + (wasted > 0 ? label(MessageId.WASTED) : "");
}

/**
 * Chooses its message as explain_no_memory() does, from the page's own copy of the heap.
 * @param {HeapEvent} failure
 * @param {Frame} frame
 */
export function describeFailure({ requested, size: needed }, { totals }) {
	const { bytes, largestFree: largest } = totals;
	const wanted = Math.max(requested, 1);
	const free = bytes[Fill.FREE] + bytes[Fill.SLOT];
	let id = MessageId.FRAGMENTED;

	if (free < wanted) id = MessageId.TOO_LITTLE;
	else if (largest === free) id = MessageId.ONE_BLOCK;
	else if (free < needed) id = MessageId.NEEDS_MORE;
	let text = format(messages[id].clause, { wanted, needed, free, largest });

	if (largest >= wanted && id !== MessageId.NEEDS_MORE)
		text += messages[MessageId.ROUNDING].clause;
	return `${text[0].toUpperCase()}${text.slice(1).replace(/\d+/g, grouped)}.`;
}

/**
 * Lines for the details on hover.
 * @param {Extent} extent
 * @param {Frame} frame
 */
export function describeExtent(extent, frame) {
	const { run, recording } = frame;
	const { offset, size, kind, groupKind, group, requested, made, refs } = extent;
	const name = frame.nameOf(extent);
	const lines = [
		`${name ? `${name}: ` : ""}${KINDS[kind]}`,
		`${counted(size, "byte")} at ${offset}`,
	];

	if (kind === ExtentKind.LIVE && recording.collected) {
		lines.push(`${counted(refs, "slot")} and ${counted(requested, "data byte")}`);
		if (extent.count) lines.push(`reference count ${extent.count}`);
		if (extent.colour) lines.push(`marked ${colours[extent.colour]}`);
	} else if (kind === ExtentKind.LIVE) {
		lines.push(`${grouped(requested)} asked for, ${grouped(size - requested)} wasted`);
	}
	if (groupKind === GroupKind.ORDER) lines.push(`order ${group}`);
	if (groupKind === GroupKind.CLASS) lines.push(`in a slab of class ${exact(group)}`);
	if (kind === ExtentKind.LIVE && made)
		lines.push(`from step ${grouped(made)}: ${run.request(made)}`);
	return lines;
}
