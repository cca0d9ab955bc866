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
	const replies = alloclab(["shell", "--in", "host", ...options], typed.join("\n")).split(
		/^\w+> /m,
	);

	return replies
		.filter((reply) => reply.startsWith(what))
		.map((reply) => reply.trim().split("\n").slice(1));
}

/** @param {string} line of `dump extents` */
function spellExtent(line) {
	const field = (/** @type {string} */ name) =>
		line.match(new RegExp(`${name} (\\d+)`))?.[1] ?? 0;
	const asked = field("requested") || field("bytes");

	return [
		field("offset"),
		field("size"),
		KINDS.indexOf(line.split(" ")[4]),
		asked,
		field("count"),
	].join();
}

/** The colours of the objects that a picture lists. @param {string[]} picture */
function marksIn(picture) {
	return picture
		.filter((line) => /^ *@/.test(line))
		.map((line) => (/grey/.test(line) ? 1 : /black/.test(line) ? 2 : 0));
}

/** Each lane's extents at a step, spelt likewise, and its edges. @param {number} step */
function pageAt(step) {
	return page.evaluate(async (step) => {
		const { panels } = await import("page/main.js");

		return panels.map(({ scene }) => {
			scene.seek(step, 0);
			return {
				extents: scene.heap
					.within(0, scene.lane.size)
					.map((e) =>
						[
							e.offset,
							e.size,
							e.kind,
							e.requested,
							e.count,
						].join(),
					)
					.join(" "),
				marks: scene.heap
					.within(0, scene.lane.size)
					.filter(({ kind }) => kind === 1)
					.slice(0, 16)
					.map(({ colour }) => colour),
				edges: scene.edges?.map(
					({ from, slot, to }) =>
						`${from < 0 ? "root " : `${from}.`}${slot} -> ${to}`,
				),
			};
		});
	}, step);
}

/**
 * Just before its last event, a request has already done all that it will to live blocks, unless
 * that event itself is one that does. Returns what is amiss.
 * @param {number} steps
 */
function checkInsides(steps) {
	return page.evaluate(async (steps) => {
		const { panels } = await import("page/main.js");
		const { Kind, Type } = await import("page/abi.js");
		const changesBlocks = [
			Type.ALLOC,
			Type.FREE,
			Type.REALLOC,
			Type.RECLAIM,
			Type.COPY,
		];
		const amiss = [];
		let compared = 0;

		for (const { scene } of panels) {
			const extents = () => scene.heap.within(0, scene.lane.size);
			const live = () =>
				extents()
					.filter(({ kind }) => kind === Kind.LIVE)
					.map((e) => [e.offset, e.size, e.made])
					.join(" ");

			for (let step = 1; step <= steps; step++) {
				const { events, omitted } = scene.lane.story(step);

				if (
					events.length < 2 ||
					omitted ||
					(step % 5 && events.length < 20)
				)
					continue;
				scene.seek(step, events.length - 1);
				const [end, inside] = [
					extents().reduce(
						(at, e) => (e.offset === at ? at + e.size : NaN),
						0,
					),
					live(),
				];

				if (end !== scene.lane.size)
					amiss.push(`${scene.lane.spec}: gaps in step ${step}`);
				if (changesBlocks.includes(events[events.length - 1].type))
					continue;
				scene.seek(step, 0);
				compared++;
				if (inside !== live())
					amiss.push(
						`${scene.lane.spec}: other blocks in step ${step}`,
					);
			}
		}
		return compared ? amiss : ["nothing was compared"];
	}, steps);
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
		for (const [lane, shown] of (await pageAt(sample * EVERY)).entries()) {
			const where = `${specs[lane]} at step ${sample * EVERY}`;
			const own = extents[lane][sample - 1].map(spellExtent);
			const wrong = shown.extents
				.split(" ")
				.findIndex((extent, i) => extent !== own[i]);

			assert.equal(shown.extents.split(" ")[wrong], own[wrong], where);
			if (pictures.length)
				assert.deepEqual(
					shown.marks,
					marksIn(pictures[lane][sample - 1]),
					where,
				);
			if (withEdges)
				assert.deepEqual(shown.edges, edges[lane][sample - 1], where);
		}
	}
	assert.deepEqual(await checkInsides(lines.length), []);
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
		const { step, steps, lanes } = (await import("page/main.js")).timeline;
		const [{ history, footprint, internal, external }] = lanes;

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
