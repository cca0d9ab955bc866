// SPDX-License-Identifier: GPL-2.0
/**
 * @file One position in a recording: after a request, or part of the way through it.
 *
 * Within a request, the heap is the one before it with the recorded events painted on. Each event
 * says where and what, so nothing here decides anything that an allocator would.
 */
import { Colour, GroupKind, Phase, isLive, ExtentKind, NONE, Status, EventType } from "page/abi.js";
import { Heap } from "page/heap.js";
import { totalsOf } from "page/totals.js";

const MAX_PIECES = 4096;
const BLANK = { colour: Colour.WHITE, requested: 0, made: 0, refs: 0, count: 0 };

export class Frame {
	/**
	 * @param {Run} run
	 * @param {Recording} recording
	 */
	constructor(run, recording) {
		this.run = run;
		this.recording = recording;
		this.heap = new Heap(recording.history);
		this.totals = totalsOf(this.heap);
		this.step = 0;
		this.outcome = recording.outcome(0);
		/** How many of the outcome's events have happened; 0 once the request is whole. */
		this.inner = 0;
		this.phase = Phase.IDLE;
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
		this.outcome = this.recording.outcome(step);
		this.inner = inner < partsOf(this.outcome) ? inner : 0;
		this.heap.seek(this.settled);
		this.edges = this.recording.edges(this.settled);
		this.phase = this.recording.outcome(this.settled).phase;
		this.forwards.clear();
		for (const event of this.outcome.events.slice(0, this.inner)) this.#apply(event);
		this.focus = this.#findFocus();
		this.totals = totalsOf(this.heap);
	}

	#findFocus() {
		const { block, events, status } = this.outcome;
		const event = this.inner ? events[this.inner - 1] : null;

		if (event?.offset === NONE) return null;
		if (event) return event.size ? event : this.heap.at(event.offset);
		return block === NONE || status === Status.NO_MEMORY ? null : this.heap.at(block);
	}

	/**
	 * An extent of a new kind and size, in the same group as the one that is there now.
	 * @param {number} kind
	 * @param {number} offset
	 * @param {number} size
	 * @returns {Extent}
	 */
	#extent(kind, offset, size, { groupKind, group } = this.heap.at(offset)) {
		const order = this.recording.orders.find(({ blockSize }) => blockSize === size);

		if (groupKind === GroupKind.ORDER && order) group = order.group;
		return { ...BLANK, kind, offset, size, groupKind, group };
	}

	/**
	 * Cuts an event's bytes into blocks of its `other` bytes each.
	 * @param {number} kind
	 * @param {HeapEvent} event
	 */
	#pieces(kind, { offset, size, other }, like = this.heap.at(offset)) {
		const each =
			other > 0 && other <= size && size / other <= MAX_PIECES ? other : size;

		return Array.from({ length: Math.floor(size / each) }, (_, i) =>
			this.#extent(kind, offset + i * each, each, like),
		);
	}

	/** @param {HeapEvent} event */
	#apply(event) {
		const { heap } = this;
		const { orders } = this.recording;
		const { type, offset, size, other } = event;

		if (type === EventType.PHASE) this.phase = event.detail;
		if (type === EventType.EDGE)
			this.#setEdge({ from: offset, slot: event.requested, to: other });
		if (offset === NONE) return;
		const there = heap.at(offset);
		/** @type {(offset: number, size: number, like?: Extent) => void} */
		const paintFree = (offset, size, like) =>
			heap.paint([this.#extent(ExtentKind.FREE, offset, size, like)]);

		switch (type) {
			case EventType.REALLOC:
				paintFree(other, heap.at(other).size);
				return this.#allocate(event, 0);
			case EventType.ALLOC:
				return this.#allocate(event, Math.max(other, 0));
			case EventType.FREE:
			case EventType.RECLAIM:
				this.edges &&= this.edges.filter(({ from }) => from !== offset);
				return paintFree(offset, size);
			case EventType.SPLIT:
				if (there.kind !== ExtentKind.LIVE)
					heap.paint([this.#extent(there.kind, offset, other)]);
				return paintFree(offset + other, size - other);
			case EventType.MERGE:
				// A block that grows in place absorbs its neighbour, and stays live.
				if (!heap.within(offset, size).some(isLive))
					paintFree(offset, size);
				return;
			case EventType.SLAB_GROW: {
				const slab = { ...there, groupKind: GroupKind.CLASS, group: other };

				return heap.paint(this.#pieces(ExtentKind.FREE, event, slab));
			}
			case EventType.SLAB_SHRINK:
				there.groupKind = orders.length ? GroupKind.ORDER : GroupKind.LIST;
				return paintFree(offset, size, there);
			case EventType.REFILL:
				return heap.paint(this.#pieces(ExtentKind.CACHED, event));
			case EventType.DRAIN:
				return heap.paint(this.#pieces(ExtentKind.FREE, event));
			case EventType.MARK:
				return heap.paint([{ ...there, colour: event.detail }]);
			case EventType.COUNT:
				return heap.paint([{ ...there, count: other }]);
			case EventType.COPY:
				return this.#move(other, offset);
		}
	}

	/**
	 * @param {HeapEvent} event
	 * @param {number} refs
	 */
	#allocate({ offset, size, requested }, refs) {
		const block = this.#extent(ExtentKind.LIVE, offset, size);

		this.heap.paint([{ ...block, requested, refs, made: this.step }]);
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

		this.heap.paint([{ ...object, kind: ExtentKind.DEAD }]);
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
		return isLive(extent) ? this.run.nameMadeAt(extent.made) : "";
	}

	/** @param {Span} span */
	isFocused({ offset, size }) {
		const { focus } = this;

		return (
			!!focus &&
			offset < focus.offset + focus.size &&
			focus.offset < offset + size
		);
	}
}

/**
 * Into how many positions a request falls. After its last event it is whole.
 * @param {ReturnType<Recording["outcome"]>} outcome
 */
export function partsOf(outcome) {
	return outcome.events.length + Math.min(outcome.omitted, 1);
}
