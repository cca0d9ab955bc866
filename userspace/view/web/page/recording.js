// SPDX-License-Identifier: GPL-2.0
/** @file One allocator's recording, from the sections that web/recording.h describes. */
import { GroupKind, NONE } from "page/abi.js";
import { History } from "page/history.js";
import { Reader } from "page/reader.js";

export const SECTIONS_EACH = 5;
const COLLECTION_BEGAN = 1 << 6;

/** @type {(part: number, whole: number) => number} */
const shortfall = (part, whole) => (whole ? 1 - part / whole : 0);

export class Recording {
	/**
	 * @param {Reader[]} sections
	 * @param {number} steps
	 */
	constructor([about, splices, outcomes, figures, lists], steps) {
		this.spec = about.string();
		this.size = about.number();
		this.collected = about.number() === 1;
		const isPlugin = about.number() === 1;
		this.history = new History(splices, about.number(), steps, this);
		/** @type {GroupInfo[]} */
		this.groups = about.rest(() => ({
			kind: about.number(),
			group: about.number(),
			blockSize: about.number(),
			slabSize: about.number(),
		}));
		this.orders = this.groups.filter((group) => group.kind === GroupKind.ORDER);

		/** Outcomes and lists are only found now, and read when they are shown. */
		this.outcomes = outcomes.bytes;
		this.outcomeAt = new Uint32Array(steps + 1);
		this.lists = lists.bytes;
		this.listAt = new Uint32Array(steps + 1);
		/** @type {number[]} */
		this.failures = [];
		/** @type {number[]} */
		this.collections = [];
		this.footprint = new Float64Array(steps + 1);
		this.internal = new Float32Array(steps + 1);
		this.external = new Float32Array(steps + 1);

		const { live, granted } = this.history;
		let [footprint, free, largest, list] = [0, 0, 0, 0];

		for (let step = 0; step <= steps; step++) {
			this.outcomeAt[step] = outcomes.at;
			const outcome = outcomes.bytes[outcomes.skip()];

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
			this.internal[step] = shortfall(live[step], granted[step]);
			this.external[step] = shortfall(largest, free);
		}
		// A plug-in does not say what lies between its payloads.
		if (isPlugin) for (const ratios of [this.internal, this.external]) ratios.fill(NaN);
	}

	/** @param {number} step */
	outcome(step) {
		const reader = new Reader(this.outcomes, this.outcomeAt[step]).part();
		const outcome = reader.number();
		const block = this.history.anchor[step] + reader.signed();
		const event = () => {
			const code = reader.number();

			return {
				type: code & 31,
				detail: code >> 5,
				offset: block + reader.signed(),
				size: reader.number(),
				requested: reader.number(),
				other: reader.number() + NONE,
			};
		};

		return {
			status: outcome & 7,
			phase: (outcome >> 3) & 7, // the collector's, afterwards
			block, // the request's own, or NONE
			searched: reader.number(),
			omitted: reader.number(), // events that were too many to keep
			events: reader.rest(event),
		};
	}

	/** An allocator with bins or orders has many, and a plug-in tells of none. */
	get hasFreeList() {
		return !this.collected && this.listAt[0] > 0;
	}

	/** @param {number} step */
	#list(step) {
		return this.listAt[step]
			? new Reader(this.lists, this.listAt[step]).part()
			: new Reader(new Uint8Array());
	}

	/**
	 * The head of the free list, if the allocator keeps just one.
	 * @param {number} step
	 * @returns {Span[]}
	 */
	freeList(step) {
		const reader = this.#list(step);

		return reader.rest(() => ({ offset: reader.number(), size: reader.number() }));
	}

	/**
	 * Every reference, or null if there were too many to record.
	 * @param {number} step
	 * @returns {Edge[] | null}
	 */
	edges(step) {
		const reader = this.#list(step);

		if (!this.collected || reader.done || !reader.number()) return null;
		return reader.rest(() => ({
			from: reader.number() + NONE,
			slot: reader.number(),
			to: reader.number(),
		}));
	}
}
