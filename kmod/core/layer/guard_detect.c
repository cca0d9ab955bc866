// SPDX-License-Identifier: GPL-2.0
/*
 * How the guard finds faults, and its log of them. A stray request is caught in the act, as the
 * arena rejects it. A write through a pointer is found later, by the pattern that it changed.
 */
#include "core/layer/guard.h"

#include "base/random.h"

/* Further than this from a block is outside every arena, and sums of such distances cannot wrap. */
#define FAR_AWAY (1LL << 61)

/* ---- The log ---- */

static struct alloclab_fault fault_in(struct heap *heap, const struct guarded *block,
				      enum alloclab_status status, u32 op)
{
	return (struct alloclab_fault){ .block = block->payload,
					.requested = block->requested,
					.allocated = block->allocated,
					.freed = block->freed,
					.found = heap->arena->origin,
					.status = status,
					.op = op };
}

/* A check mends nothing, so the next one finds the same damage. */
static bool was_logged(const struct guard *guard, const struct alloclab_fault *fault)
{
	for (u64 i = 0; i < min(guard->faults, GUARD_FAULTS); i++)
		if (!guard->fault[i].op &&
		    !memcmp(&guard->fault[i], fault, offsetof(struct alloclab_fault, found)))
			return true;
	return false;
}

static void log_fault(struct guard *guard, const struct alloclab_fault *fault)
{
	if (!fault->op && !guard->broken[0]) {
		struct text text = text_in(guard->broken, sizeof(guard->broken));

		fault_format(fault, NULL, NULL, &text);
	}
	if (fault->op || !was_logged(guard, fault))
		guard->fault[guard->faults++ % GUARD_FAULTS] = *fault;
}

bool guard_next_fault(struct heap *heap, u64 *cursor, union alloclab_record *record)
{
	struct guard *guard = guard_of(heap);

	if (*cursor >= guard->faults)
		return false;
	*cursor = max(*cursor, guard->faults - min(guard->faults, GUARD_FAULTS));
	record->fault = guard->fault[(*cursor)++ % GUARD_FAULTS];
	return true;
}

/* ---- Patterns ---- */

/* The bit of `reported` after the one for byte end - 1. */
static u64 end_bit(const struct guard *guard, u64 end)
{
	return ALIGN(end, 1ULL << guard->shift) >> guard->shift;
}

static inline void set_reported(struct heap *heap, u64 from, u64 end, bool reported)
{
	struct guard *guard = guard_of(heap);
	u64 last = end_bit(guard, end);

	for (u64 bit = from >> guard->shift, next; bit < last; bit = next) {
		next = heap_piece(heap, bit, last);
		bitmap_assign_range(guard->reported, bit, next, reported);
	}
}

void guard_paint(struct heap *heap, const struct guarded *block, bool freed)
{
	u64 end = block->payload + payload_size(block);

	heap_fill(heap, block->outer.offset, GUARD_RED_ZONE, block->payload - block->outer.offset);
	if (freed)
		heap_fill(heap, block->payload, GUARD_POISON, payload_size(block));
	heap_fill(heap, end, GUARD_RED_ZONE, outer_end(block) - end);
	set_reported(heap, block->outer.offset, outer_end(block), false);
}

/* Bytes are all alike if they equal themselves moved along by one. */
static bool is_intact(const u8 *bytes, u64 length, u8 pattern)
{
	return bytes[0] == pattern && !memcmp(bytes, bytes + 1, length - 1);
}

/* From the first changed byte in [from, end) to the last, leaving out those already reported. */
static struct block find_damage(struct heap *heap, u64 from, u64 end, u8 pattern)
{
	struct guard *guard = guard_of(heap);
	struct block damage = { 0, 0 };

	while (end - from > HEAP_PIECE && is_intact(heap->memory + from, HEAP_PIECE, pattern))
		from = heap_piece(heap, from, end);
	if (likely(end - from <= HEAP_PIECE && is_intact(heap->memory + from, end - from, pattern)))
		return damage;
	for (u64 at = from; at < end; at++) {
		if (at % 64 == 0)
			heap_work(heap, 1);
		if (heap->memory[at] == pattern || test_bit(at >> guard->shift, guard->reported))
			continue;
		if (!damage.size)
			damage.offset = at;
		damage.size = at + 1 - damage.offset;
	}
	return damage;
}

enum alloclab_status guard_inspect(struct heap *heap, const struct guarded *block, bool freed,
				   u32 op)
{
	const u64 edges[] = { block->outer.offset, block->payload,
			      block->payload + payload_size(block), outer_end(block) };
	static const u8 patterns[] = { GUARD_RED_ZONE, GUARD_POISON, GUARD_RED_ZONE };
	enum alloclab_status status = ALLOCLAB_OK;

	/* A live payload is the client's, so its part is stepped over. */
	for (u32 part = 0; part < ARRAY_SIZE(patterns); part += freed ? 1 : 2) {
		struct block damage =
			find_damage(heap, edges[part], edges[part + 1], patterns[part]);
		struct alloclab_fault fault;

		if (!damage.size)
			continue;
		status = freed ? ALLOCLAB_USE_AFTER_FREE : ALLOCLAB_OVERFLOW;
		fault = fault_in(heap, block, status, op);
		fault.at = damage.offset - block->payload;
		fault.length = damage.size;
		log_fault(guard_of(heap), &fault);
	}
	return status;
}

/* The blocks that have no payload in the ledger must be just those in quarantine. */
static const char *check_quarantine(struct heap *heap)
{
	struct guard *guard = guard_of(heap);
	u64 blocks = guard->frees - guard->released, held_bytes = 0, unmatched = 0;

	if (blocks > guard->capacity || (blocks > 1 && guard->held_bytes > quarantine_limit(heap)))
		return "the quarantine holds more than its limit";
	for (u64 number = guard->released; number < guard->frees; number++, cond_resched()) {
		const struct guarded *held = guard_freed(guard, number);

		if (heap_extent(heap, held->payload).kind != ALLOCLAB_EXTENT_QUARANTINE)
			return "a block in quarantine is in other use";
		guard_inspect(heap, held, true, 0);
		held_bytes += held->outer.size;
		unmatched += fingerprint(held->outer.offset);
	}
	if (held_bytes != guard->held_bytes)
		return "the quarantine's count of bytes disagrees with its blocks";
	for (u64 offset = 0; offset < heap->size; cond_resched()) {
		struct alloclab_extent extent = heap_extent(heap, offset);

		if (extent.kind == ALLOCLAB_EXTENT_QUARANTINE)
			unmatched -= fingerprint(offset);
		offset = extent.offset + extent.size;
	}
	return unmatched ? "a block is lost: it has no payload, and is not in quarantine" : NULL;
}

const char *guard_check(struct heap *heap)
{
	struct guard *guard = guard_of(heap);
	u64 cursor = 0, payload;
	struct guarded block;
	const char *broken;

	guard->broken[0] = '\0';
	for (; map_next(&heap->arena->ledger, &cursor, &payload); cond_resched()) {
		if (!guard_find_live(heap, payload, &block) || block.payload != payload ||
		    payload + payload_size(&block) + guard->zone > outer_end(&block))
			return "a payload does not lie between red zones in a live block";
		guard_inspect(heap, &block, false, 0);
	}
	broken = check_quarantine(heap);
	if (broken)
		return broken;
	if (guard->broken[0])
		return guard->broken;
	return guard->pending == ALLOCLAB_USE_AFTER_FREE ?
		       "use-after-free: a block was written in quarantine; the faults say which" :
		       NULL;
}

/* ---- Stray requests ---- */

/* The latest freed block at `payload`, or one of which nothing more is known. */
static struct guarded find_freed(const struct guard *guard, u64 payload)
{
	for (u64 age = 1; age <= min(guard->frees, guard->capacity); age++)
		if (guard_freed(guard, guard->frees - age)->payload == payload)
			return *guard_freed(guard, guard->frees - age);
	return (struct guarded){ .payload = payload };
}

/* Does what the write would do in a real program, as far as the arena reaches. */
static void stray_write(struct heap *heap, u64 payload, s64 at, u64 length, u8 fill)
{
	s64 start = (s64)min_t(u64, payload, FAR_AWAY) + at;
	u64 from = clamp_t(s64, start, 0, heap->size);
	u64 end = clamp_t(s64, start + length, 0, heap->size);

	if (from == end)
		return;
	heap_fill(heap, from, fill, end - from);
	set_reported(heap, from, end, true);
}

static void note_stray_access(struct heap *heap, const struct alloclab_request *request,
			      struct alloclab_fault *fault)
{
	fault->at = clamp_t(s64, request->at, -FAR_AWAY, FAR_AWAY);
	fault->length = min_t(u64, request->size, FAR_AWAY);
	if (request->op == ALLOCLAB_WRITE)
		stray_write(heap, request->block, fault->at, fault->length, request->fill);
	if (fault->status != ALLOCLAB_OVERFLOW)
		return;
	/* Only the bytes outside the block are at fault. */
	if (fault->at < 0) {
		fault->length = min_t(u64, fault->length, -fault->at);
	} else if ((u64)fault->at < fault->requested) {
		fault->length -= fault->requested - fault->at;
		fault->at = fault->requested;
	}
}

void guard_misuse(struct heap *heap, const struct alloclab_request *request,
		  enum alloclab_status status)
{
	bool access = request->op == ALLOCLAB_READ || request->op == ALLOCLAB_WRITE;
	struct guarded block = { .payload = request->block };
	struct alloclab_fault fault;

	if (!access && status != ALLOCLAB_DOUBLE_FREE && status != ALLOCLAB_INVALID_FREE)
		return; /* damage that a free found, and logged */
	if (status == ALLOCLAB_DOUBLE_FREE || status == ALLOCLAB_USE_AFTER_FREE)
		block = find_freed(guard_of(heap), request->block);
	else if (request->block < heap->size)
		guard_find_live(heap, request->block, &block);
	fault = fault_in(heap, &block, status, request->op);
	if (access)
		note_stray_access(heap, request, &fault);
	else
		fault.at = request->block - block.payload;
	log_fault(guard_of(heap), &fault);
}
