// SPDX-License-Identifier: GPL-2.0
/** @file The page's heap is the program's own, for every allocator and collector. */
import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ROOT, alloclab } from "./browser.js";
import { PAGE_FILE, openReport, page, script } from "./fixture.js";
import { blockScript, objectScript } from "./programs.js";

const EVERY = 61;
const KINDS = ["free", "live", "metadata", "cached", "quarantine", "dead", "unusable"];

/**
 * What the shell's command prints after each sampled step. The recorder has no part in that.
 * @param {string[]} lines
 * @param {string[]} options
 * @param {string} what
 */
function dumps(lines, options, what) {
	const typed = lines.map((line, i) => ((i + 1) % EVERY ? line : `${line}\n${what}`));
	const output = alloclab(["shell", "--in", "host", ...options], typed.join("\n"));

	return output
		.split(/^\w+> /m)
		.filter((reply) => reply.startsWith(what))
		.map((reply) => reply.trim().split("\n").slice(1));
}

/** @param {string} line of `dump extents` */
function spellExtent(line) {
	const field = (/** @type {string} */ name) =>
		line.match(new RegExp(`${name} (\\d+)`))?.[1] ?? 0;
	const asked = field("requested") || field("bytes");
	const kind = KINDS.indexOf(line.split(" ")[4]);

	return [field("offset"), field("size"), kind, asked, field("count")].join();
}

/** The colours of the objects that a picture lists. @param {string[]} picture */
function marksIn(picture) {
	return picture
		.filter((line) => /^ *@/.test(line))
		.map((line) => (/grey/.test(line) ? 1 : /black/.test(line) ? 2 : 0));
}

/** Each recording's extents at a step, spelt likewise, and its edges. @param {number} step */
function pageAt(step) {
	return page.evaluate(async (step) => {
		const { panels } = await import("page/main.js");
		const { isLive } = await import("page/abi.js");
		/** @param {Extent} e */
		const spell = (e) => [e.offset, e.size, e.kind, e.requested, e.count].join();

		return panels.map(({ frame }) => {
			frame.seek(step, 0);
			const extents = frame.heap.within(0, frame.recording.size);
			const spelt = extents.map(spell).join(" ");
			const marks = extents.filter(isLive).map(({ colour }) => colour);
			const edges = frame.edges?.map(
				({ from, slot, to }) =>
					`${from < 0 ? "root " : `${from}.`}${slot} -> ${to}`,
			);

			return { extents: spelt, marks: marks.slice(0, 16), edges };
		});
	}, step);
}

/**
 * Just before its last event, a request has already done all that it will to live blocks, unless
 * that event itself is one that does. Returns what is wrong.
 * @param {number} steps
 */
function checkInsides(steps) {
	return page.evaluate(async (steps) => {
		const { panels } = await import("page/main.js");
		const { EventType, isLive } = await import("page/abi.js");
		const { ALLOC, FREE, REALLOC, RECLAIM, COPY } = EventType;
		const changesBlocks = [ALLOC, FREE, REALLOC, RECLAIM, COPY];
		const errors = [];
		let compared = 0;

		for (const { frame } of panels) {
			const { spec, size } = frame.recording;
			const extents = () => frame.heap.within(0, size);
			const live = () =>
				extents()
					.filter(isLive)
					.map((e) => [e.offset, e.size, e.made])
					.join(" ");

			for (let step = 1; step <= steps; step++) {
				const { events, omitted } = frame.recording.outcome(step);
				const sampled = step % 5 === 0 || events.length >= 20;

				if (events.length < 2 || omitted || !sampled) continue;
				frame.seek(step, events.length - 1);
				const end = extents().reduce(
					(at, e) => (e.offset === at ? at + e.size : NaN),
					0,
				);
				const inside = live();

				if (end !== size) errors.push(`${spec}: gaps in step ${step}`);
				if (changesBlocks.includes(events[events.length - 1].type))
					continue;
				frame.seek(step, 0);
				compared++;
				if (inside !== live())
					errors.push(`${spec}: other blocks in step ${step}`);
			}
		}
		return compared ? errors : ["nothing was compared"];
	}, steps);
}

/** The labels of events whose template has a value that the page does not know. */
function unfilledLabels() {
	return page.evaluate(async () => {
		const { panels, timeline } = await import("page/main.js");
		const { describeEvent } = await import("page/text.js");
		const steps = [...Array(timeline.steps + 1).keys()];

		return panels.flatMap(({ frame }) =>
			steps
				.flatMap((step) => frame.recording.outcome(step).events)
				.map((event) => describeEvent(event, frame))
				.filter((label) => /undefined|NaN|[{}]/.test(label)),
		);
	});
}

/**
 * @param {string[]} lines
 * @param {string} size
 * @param {string[]} specs
 */
async function compareHeaps(lines, size, specs, withEdges = false) {
	const dumped = (/** @type {string} */ what) =>
		specs.map((spec) => dumps(lines, ["-a", spec, "--size", size], what));
	const [extents, edges] = [dumped("dump extents"), withEdges ? dumped("dump edges") : []];
	const pictures = specs === COLLECTORS ? dumped("show") : [];

	await openReport(script(lines), `--size ${size} -a ${specs.join(" -a ")}`);
	// Backwards, so that no step can lean on the one before.
	for (let sample = Math.floor(lines.length / EVERY); sample; sample--) {
		for (const [panel, shown] of (await pageAt(sample * EVERY)).entries()) {
			const where = `${specs[panel]} at step ${sample * EVERY}`;
			const own = extents[panel][sample - 1].map(spellExtent);
			const drawn = shown.extents.split(" ");
			const wrong = drawn.findIndex((extent, i) => extent !== own[i]);

			assert.equal(drawn[wrong], own[wrong], where);
			if (pictures.length)
				assert.deepEqual(
					shown.marks,
					marksIn(pictures[panel][sample - 1]),
					where,
				);
			if (withEdges)
				assert.deepEqual(shown.edges, edges[panel][sample - 1], where);
		}
	}
	assert.deepEqual(await checkInsides(lines.length), []);
	assert.deepEqual(await unfilledLabels(), []);
}

const COLLECTORS = [
	"refcount:cycles=on",
	"marksweep",
	"copying",
	"compact",
	"incremental:budget=30",
	"generational",
];

test("each manual allocator's heap", () =>
	compareHeaps(blockScript(900), "64K", [
		"buddy",
		"slab:slab=512",
		"freelist:header=8,order=lifo",
		"bitmap:chunk=32",
		"segfit",
		"bump",
	]));

test("heaps under guards and per-CPU caches, in an arena of an odd size", () =>
	compareHeaps(blockScript(900), "50000", [
		"buddy:guard=on",
		"freelist:guard=on,split=high",
		"slab:classes=fine,large=freelist",
		"pool:size=3K",
		"segfit:guard=on",
		"slab:percpu=on,slab=512",
	]));

test("each collector's large heap", () => compareHeaps(objectScript(900, 150), "32K", COLLECTORS));

test("each collector's small heap, with its references", () =>
	compareHeaps(objectScript(300, 6), "2K", COLLECTORS, true));

test("a real trace's figures are those of `run`, in a small page", async () => {
	const trace = join(ROOT, "userspace/examples/traces/lua.mtrace.gz");
	const run = JSON.parse(alloclab(["run", trace, "--in", "host", "--json"]));

	await openReport(trace, "-a slab");
	await page.keyboard.press("p");
	const shown = await page.evaluate(async () => {
		const { step, steps, recordings } = (await import("page/main.js")).timeline;
		const [{ history, footprint, internal, external }] = recordings;

		return {
			steps,
			peak: history.live[step],
			footprint: footprint[steps],
			internal: internal[step],
			external: external[step],
		};
	});

	assert.equal(shown.steps, run.allocs + run.frees + run.reallocs);
	assert.equal(shown.peak, run.peak_live_bytes);
	assert.equal(shown.footprint, run.footprint_bytes);
	assert.ok(Math.abs(shown.internal - run.internal_fragmentation) < 1e-3);
	assert.ok(Math.abs(shown.external - run.external_fragmentation) < 1e-3);
	assert.ok(statSync(PAGE_FILE).size < 20 * shown.steps);
});
