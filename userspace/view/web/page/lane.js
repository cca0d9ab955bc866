// SPDX-License-Identifier: GPL-2.0
/** @file One allocator's recording, from the tapes that report/lane.h describes. */
import { Group, NONE } from "page/abi.js";
import { History } from "page/history.js";
import { Tape } from "page/tape.js";

/** @import { Edge, GroupInfo, HeapEvent, Span } from "page/abi.js" */

/**
 * @typedef {object} Story
 * @property {number} status
 * @property {number} phase the collector's, afterwards
 * @property {number} block the request's own, or NONE
 * @property {number} searched
 * @property {number} omitted events that were too many to keep
 * @property {HeapEvent[]} events
 */

export const TAPES_A_LANE = 5;
const COLLECTION_BEGAN = 1 << 6;

/** @type {(part: number, whole: number) => number} */
const shortfall = (part, whole) => (whole ? 1 - part / whole : 0);

export class Lane {
	/**
	 * @param {Tape[]} tapes
	 * @param {number} steps
	 */
	constructor([about, splices, stories, figures, lists], steps) {
		this.spec = about.string();
		this.size = about.number();
		this.collected = about.number() === 1;
		this.plugin = about.number() === 1;
		this.history = new History(splices, about.number(), steps, this);
		/** @type {GroupInfo[]} */
		this.groups = about.rest(() => ({
			kind: about.number(),
			group: about.number(),
			blockSize: about.number(),
			slabSize: about.number(),
		}));
		this.orders = this.groups.filter((group) => group.kind === Group.ORDER);

		/** Stories and lists are only found now, and read when they are shown. */
		this.stories = stories.bytes;
		this.storyAt = new Uint32Array(steps + 1);
		this.lists = lists.bytes;
		this.listAt = new Uint32Array(steps + 1);
		/** @type {number[]} */
		this.failures = [];
		/** @type {number[]} */
		this.collections = [];
		this.footprint = new Float64Array(steps + 1);
		this.internal = new Float32Array(steps + 1);
		this.external = new Float32Array(steps + 1);

		for (
			let step = 0, [footprint, free, largest, list] = [0, 0, 0, 0];
			step <= steps;
			step++
		) {
			this.storyAt[step] = stories.at;
			const outcome = stories.bytes[stories.skip()];

			if (outcome & 7) this.failures.push(step);
			if (outcome & COLLECTION_BEGAN) this.collections.push(step);
			if (lists.number()) {
				list = lists.at;
				lists.skip();
			}
			this.listAt[step] = list;
			this.footprint[step] = footprint += figures.signed();
			free += figures.signed();
			largest += figures.signed();
			this.internal[step] = shortfall(
				this.history.live[step],
				this.history.granted[step],
			);
			this.external[step] = shortfall(largest, free);
		}
		// A plug-in does not say what lies between its payloads.
		if (this.plugin)
			for (const ratios of [this.internal, this.external]) ratios.fill(NaN);
	}

	/**
	 * @param {number} step
	 * @returns {Story}
	 */
	story(step) {
		const tape = new Tape(this.stories, this.storyAt[step]).part();
		const outcome = tape.number();
		const block = this.history.anchor[step] + tape.signed();
		const event = () => {
			const code = tape.number();

			return {
				type: code & 31,
				detail: code >> 5,
				offset: block + tape.signed(),
				size: tape.number(),
				requested: tape.number(),
				other: tape.number() + NONE,
			};
		};

		return {
			status: outcome & 7,
			phase: (outcome >> 3) & 7,
			block,
			searched: tape.number(),
			omitted: tape.number(),
			events: tape.rest(event),
		};
	}

	/** An allocator with bins or orders has many, and a plug-in tells of none. */
	get hasFreeList() {
		return !this.collected && this.listAt[0] > 0;
	}

	/** @param {number} step */
	#list(step) {
		return this.listAt[step]
			? new Tape(this.lists, this.listAt[step]).part()
			: new Tape(new Uint8Array());
	}

	/**
	 * The head of the free list, if the allocator keeps just one.
	 * @param {number} step
	 * @returns {Span[]}
	 */
	freeList(step) {
		const tape = this.#list(step);

		return tape.rest(() => ({ offset: tape.number(), size: tape.number() }));
	}

	/**
	 * Every reference, or null if there were too many to record.
	 * @param {number} step
	 * @returns {Edge[] | null}
	 */
	edges(step) {
		const tape = this.#list(step);

		if (!this.collected || tape.done || !tape.number()) return null;
		return tape.rest(() => ({
			from: tape.number() + NONE,
			slot: tape.number(),
			to: tape.number(),
		}));
	}
}
