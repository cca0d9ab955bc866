// SPDX-License-Identifier: GPL-2.0
/**
 * @file What a lane shows at one position: after a request, or part of the way through it.
 *
 * Within a request, the heap is the one before it with the recorded events painted on. Each event
 * says where and what, so nothing here decides anything that an allocator would.
 */
import { Colour, Group, IDLE, Kind, NONE, Status, Type } from "page/abi.js";
import { Heap } from "page/heap.js";

/** @import { Edge, Extent, HeapEvent, Span } from "page/abi.js" */
/** @import { Lane } from "page/lane.js" */
/** @import { Run } from "page/run.js" */

const MOST_PIECES = 4096;
const BLANK = { colour: Colour.WHITE, requested: 0, made: 0, refs: 0, count: 0 };

export class Scene {
	/**
	 * @param {Run} run
	 * @param {Lane} lane
	 */
	constructor(run, lane) {
		this.run = run;
		this.lane = lane;
		this.heap = new Heap(lane.history);
		this.step = 0;
		this.story = lane.story(0);
		/** How many of the story's events have happened; 0 once the request is whole. */
		this.inner = 0;
		this.phase = IDLE;
		/** @type {Span | null} */
		this.focus = null;
		/** @type {Edge[] | null} */
		this.edges = null;
		/** @type {Map<number, number>} From where an object was to where it has been copied. */
		this.forwards = new Map();
	}

	/** The last step that is whole. */
	get settled() {
		return this.inner ? this.step - 1 : this.step;
	}

	/**
	 * @param {number} step
	 * @param {number} inner
	 */
	seek(step, inner) {
		this.step = step;
		this.story = this.lane.story(step);
		this.inner = inner < partsOf(this.story) ? inner : 0;
		this.heap.seek(this.settled);
		this.edges = this.lane.edges(this.settled);
		this.phase = this.lane.story(this.settled).phase;
		this.forwards.clear();
		for (const event of this.story.events.slice(0, this.inner)) this.#apply(event);
		this.focus = this.#findFocus();
	}

	#findFocus() {
		const { block, events, status } = this.story;
		const event = this.inner ? events[this.inner - 1] : null;

		if (event)
			return event.offset === NONE
				? null
				: event.size
					? event
					: this.heap.at(event.offset);
		return block === NONE || status === Status.NO_MEMORY ? null : this.heap.at(block);
	}

	/**
	 * An extent of a new kind and size, filed as the one that is there now.
	 * @param {number} kind
	 * @param {number} offset
	 * @param {number} size
	 * @returns {Extent}
	 */
	#extent(kind, offset, size, { groupKind, group } = this.heap.at(offset)) {
		const order = this.lane.orders.find(({ blockSize }) => blockSize === size);

		if (groupKind === Group.ORDER && order) group = order.group;
		return { ...BLANK, kind, offset, size, groupKind, group };
	}

	/**
	 * Cuts an event's bytes into blocks of its `other` bytes each.
	 * @param {number} kind
	 * @param {HeapEvent} event
	 */
	#pieces(kind, { offset, size, other }, filed = this.heap.at(offset)) {
		const each =
			other > 0 && other <= size && size / other <= MOST_PIECES ? other : size;

		return Array.from({ length: Math.floor(size / each) }, (_, i) =>
			this.#extent(kind, offset + i * each, each, filed),
		);
	}

	/** @param {HeapEvent} event */
	#apply(event) {
		const { heap } = this;
		const { type, offset, size, other } = event;

		if (type === Type.PHASE) this.phase = event.detail;
		if (type === Type.EDGE)
			this.#setEdge({ from: offset, slot: event.requested, to: other });
		if (offset === NONE) return;
		const there = heap.at(offset);

		switch (type) {
			case Type.REALLOC:
				heap.paint([this.#extent(Kind.FREE, other, heap.at(other).size)]);
				return this.#allocate(event, 0);
			case Type.ALLOC:
				return this.#allocate(event, Math.max(other, 0));
			case Type.FREE:
			case Type.RECLAIM:
				this.edges &&= this.edges.filter(({ from }) => from !== offset);
				return heap.paint([this.#extent(Kind.FREE, offset, size)]);
			case Type.SPLIT:
				if (there.kind !== Kind.LIVE)
					heap.paint([this.#extent(there.kind, offset, other)]);
				return heap.paint([
					this.#extent(Kind.FREE, offset + other, size - other),
				]);
			case Type.MERGE:
				// A block that grows in place swallows its neighbour, and is not freed by it.
				if (
					heap
						.within(offset, size)
						.some(({ kind }) => kind === Kind.LIVE)
				)
					return;
				return heap.paint([this.#extent(Kind.FREE, offset, size)]);
			case Type.SLAB_GROW:
				return heap.paint(
					this.#pieces(Kind.FREE, event, {
						...there,
						groupKind: Group.CLASS,
						group: other,
					}),
				);
			case Type.SLAB_SHRINK: {
				const groupKind = this.lane.orders.length
					? Group.ORDER
					: Group.LIST;

				return heap.paint([
					this.#extent(Kind.FREE, offset, size, {
						...there,
						groupKind,
					}),
				]);
			}
			case Type.REFILL:
				return heap.paint(this.#pieces(Kind.CACHED, event));
			case Type.DRAIN:
				return heap.paint(this.#pieces(Kind.FREE, event));
			case Type.MARK:
				return heap.paint([{ ...there, colour: event.detail }]);
			case Type.COUNT:
				return heap.paint([{ ...there, count: other }]);
			case Type.COPY:
				return this.#move(other, offset);
		}
	}

	/**
	 * @param {HeapEvent} event
	 * @param {number} refs
	 */
	#allocate({ offset, size, requested }, refs) {
		this.heap.paint([
			{
				...this.#extent(Kind.LIVE, offset, size),
				requested,
				refs,
				made: this.step,
			},
		]);
	}

	/** @param {Edge} edge */
	#setEdge(edge) {
		this.edges &&= this.edges.filter(
			({ from, slot }) => from !== edge.from || slot !== edge.slot,
		);
		if (edge.to !== NONE) this.edges?.push(edge);
	}

	/**
	 * @param {number} from
	 * @param {number} to
	 */
	#move(from, to) {
		const object = this.heap.at(from);
		const follow = (/** @type {number} */ offset) => (offset === from ? to : offset);

		this.heap.paint([{ ...object, kind: Kind.DEAD }]);
		this.heap.paint([{ ...object, offset: to, group: this.heap.at(to).group }]);
		this.forwards.set(from, to);
		this.edges &&= this.edges.map((edge) => ({
			...edge,
			from: follow(edge.from),
			to: follow(edge.to),
		}));
	}

	/** @param {Extent} extent */
	nameOf(extent) {
		return extent.kind === Kind.LIVE ? this.run.nameMadeAt(extent.made) : "";
	}

	/** @param {Span} span */
	isFocused({ offset, size }) {
		return (
			!!this.focus &&
			offset < this.focus.offset + this.focus.size &&
			this.focus.offset < offset + size
		);
	}
}

/**
 * Into how many positions a request falls. After its last event it is whole.
 * @param {import("page/lane.js").Story} story
 */
export function partsOf(story) {
	return story.events.length + Math.min(story.omitted, 1);
}
