// SPDX-License-Identifier: GPL-2.0
/* The models that model.h describes. */
#include "model.h"

#define NO_PIECE ((struct piece){ 0, 0 })

static u64 round_to(u64 n, u64 multiple)
{
	return (n + multiple - 1) / multiple * multiple;
}

static u64 power_from(u64 power, u64 n)
{
	while (power < n)
		power *= 2;
	return power;
}

static void put_piece(struct model *m, u64 index, struct piece piece)
{
	memmove(&m->free[index + 1], &m->free[index], (m->count++ - index) * sizeof(piece));
	m->free[index] = piece;
}

static struct piece take_piece(struct model *m, u64 index)
{
	struct piece piece = m->free[index];

	memmove(&m->free[index], &m->free[index + 1], (--m->count - index) * sizeof(piece));
	return piece;
}

/* ---- bump and pool ---- */

static struct piece bump_alloc(struct model *m, u64 size, u64 align)
{
	struct piece block = { round_to(m->next, align), round_to(size, m->options.align) };

	if (block.start + block.size > m->size)
		return NO_PIECE;
	m->next = block.start + block.size;
	return block;
}

static void bump_free(struct model *m, struct piece block)
{
}

const struct model_rules bump_rules = { NULL, bump_alloc, bump_free };

static struct piece pool_alloc(struct model *m, u64 size, u64 align)
{
	return m->count ? take_piece(m, 0) : bump_alloc(m, m->options.unit, 1);
}

static void pool_free(struct model *m, struct piece block)
{
	put_piece(m, 0, block);
}

const struct model_rules pool_rules = { NULL, pool_alloc, pool_free };

/* ---- freelist ---- */

static void list_start(struct model *m)
{
	put_piece(m, 0, (struct piece){ 0, m->size - m->size % m->options.align });
	m->rover = ALLOCLAB_NONE;
}

static bool sorts_before(const struct model *m, struct piece a, struct piece b)
{
	return m->options.order == 's' && a.size != b.size ? a.size < b.size : a.start < b.start;
}

static void sort_pieces(struct model *m)
{
	if (m->options.order != 'a' && m->options.order != 's')
		return;
	for (u64 i = 1; i < m->count; i++)
		for (u64 j = i; j && sorts_before(m, m->free[j], m->free[j - 1]); j--)
			put_piece(m, j - 1, take_piece(m, j));
}

/* Tries each place in the piece, from the end that the split prefers. */
static bool list_place(const struct model *m, struct piece piece, u64 need, u64 align, u64 *start)
{
	u64 header = round_to(m->options.header, m->options.align);

	for (u64 skip = 0; skip + need <= piece.size; skip += m->options.align) {
		*start = piece.start + (m->options.high ? piece.size - need - skip : skip);
		if ((*start + header) % align == 0)
			return true;
	}
	return false;
}

static u64 list_choose(struct model *m, u64 need, u64 align)
{
	u64 first = 0, chosen = m->count, start;
	char fit = m->options.fit;

	for (u64 i = 0; i < m->count && fit == 'n'; i++)
		if (m->free[i].start == m->rover)
			first = i;
	for (m->searched = 0; m->searched < m->count;) {
		u64 i = (first + m->searched++) % m->count, size = m->free[i].size;

		if (!list_place(m, m->free[i], need, align, &start))
			continue;
		if (fit == 'f' || fit == 'n')
			return i;
		if (chosen == m->count ||
		    (fit == 'b' ? size < m->free[chosen].size : size > m->free[chosen].size))
			chosen = i;
	}
	return chosen;
}

static struct piece list_alloc(struct model *m, u64 size, u64 align)
{
	u64 header = round_to(m->options.header, m->options.align);
	u64 need = header + round_to(size, m->options.align), start = 0;
	u64 index = list_choose(m, need, align);
	struct piece piece, low, high;

	if (index == m->count)
		return NO_PIECE;
	piece = take_piece(m, index);
	list_place(m, piece, need, align, &start);
	low = (struct piece){ piece.start, start - piece.start };
	high = (struct piece){ start + need, piece.size - low.size - need };
	if (high.size)
		put_piece(m, index, high);
	if (low.size)
		put_piece(m, index, low);
	m->rover = high.size ? high.start : index < m->count ? m->free[index].start : ALLOCLAB_NONE;
	sort_pieces(m);
	return (struct piece){ start + header, need - header };
}

static void list_free(struct model *m, struct piece block)
{
	u64 header = round_to(m->options.header, m->options.align);
	struct piece whole = { block.start - header, block.size + header };

	for (u64 i = m->count; i-- && !m->options.apart;) {
		struct piece piece = m->free[i];

		if (piece.start + piece.size != whole.start &&
		    whole.start + whole.size != piece.start)
			continue;
		take_piece(m, i);
		whole = (struct piece){ min(whole.start, piece.start), whole.size + piece.size };
	}
	if (m->rover >= whole.start && m->rover < whole.start + whole.size)
		m->rover = whole.start;
	put_piece(m, m->options.order == 'l' ? 0 : m->count, whole);
	sort_pieces(m);
}

const struct model_rules freelist_rules = { list_start, list_alloc, list_free };

/* ---- bitmap ---- */

static void chunks_set(struct model *m, struct piece block, bool used)
{
	for (u64 at = block.start; at < block.start + block.size; at += m->options.unit)
		m->used[at / m->options.unit] = used;
}

static struct piece chunks_alloc(struct model *m, u64 size, u64 align)
{
	u64 chunk = m->options.unit, run = 0;
	struct piece block = { 0,
			       m->options.pow2 ? power_from(chunk, size) : round_to(size, chunk) };

	for (u64 end = chunk; end <= m->size; end += chunk) {
		run = m->used[end / chunk - 1] ? 0 : run + chunk;
		block.start = end - block.size;
		if (run >= block.size && block.start % align == 0) {
			chunks_set(m, block, true);
			return block;
		}
	}
	return NO_PIECE;
}

static void chunks_free(struct model *m, struct piece block)
{
	chunks_set(m, block, false);
}

const struct model_rules bitmap_rules = { NULL, chunks_alloc, chunks_free };

/* ---- buddy ---- */

static void buddy_start(struct model *m)
{
	for (u64 root = 1ULL << 32, start = 0; root >= 16; root /= 2) {
		if (m->size - start >= root) {
			put_piece(m, m->count, (struct piece){ start, root });
			start += root;
		}
	}
}

static struct piece buddy_take(struct model *m, u64 size)
{
	u64 best = m->count;
	struct piece block;

	for (u64 i = 0; i < m->count; i++) {
		struct piece piece = m->free[i];

		if (piece.size >= size &&
		    (best == m->count || piece.size < m->free[best].size ||
		     (piece.size == m->free[best].size && piece.start < m->free[best].start)))
			best = i;
	}
	if (best == m->count)
		return NO_PIECE;
	for (block = take_piece(m, best); block.size > size;) {
		block.size /= 2;
		put_piece(m, m->count, (struct piece){ block.start + block.size, block.size });
	}
	return block;
}

static struct piece buddy_alloc(struct model *m, u64 size, u64 align)
{
	return buddy_take(m, power_from(m->options.unit, max(size, align)));
}

static void buddy_free(struct model *m, struct piece block)
{
	for (u64 i = 0; i < m->count;) {
		if (m->free[i].size == block.size &&
		    m->free[i].start == (block.start ^ block.size)) {
			block.start = min(block.start, take_piece(m, i).start);
			block.size *= 2;
			i = 0;
		} else {
			i++;
		}
	}
	put_piece(m, m->count, block);
}

const struct model_rules buddy_rules = { buddy_start, buddy_alloc, buddy_free };

/* ---- slab, with the threshold at half a slab ---- */

static u64 slab_class(const struct model *m, u64 size)
{
	u64 power = power_from(16, size);

	return m->options.fine ? round_to(size, max_t(u64, power / 8, 16)) : power;
}

/* The slab that joined the class's partial list last; else a vacant entry. */
static struct model_slab *slab_first_partial(struct model *m, u64 class)
{
	struct model_slab *first = NULL, *vacant = NULL;

	for (struct model_slab *slab = m->slabs; slab <= m->slabs + m->size / m->options.unit;
	     slab++)
		if (!slab->class)
			vacant = slab;
		else if (slab->class == class && slab->live < m->options.unit / class &&
			 (!first || slab->joined > first->joined))
			first = slab;
	return first ? first : vacant;
}

static struct piece slab_alloc(struct model *m, u64 size, u64 align)
{
	u64 class = slab_class(m, round_to(size, align)), slot = 0;
	struct model_slab *slab = slab_first_partial(m, class);

	if (class > m->options.unit / 2)
		return buddy_take(m, power_from(16, max(size, align)));
	if (!slab->class) {
		struct piece page = buddy_take(m, m->options.unit);

		if (!page.size)
			return NO_PIECE;
		*slab = (struct model_slab){ page.start, class, ++m->clock };
	}
	while (slab->used[slot])
		slot++;
	slab->used[slot] = true;
	slab->live++;
	return (struct piece){ slab->start + slot * class, class };
}

static void slab_free(struct model *m, struct piece block)
{
	u64 unit = m->options.unit, empty = 0;
	struct model_slab *home = NULL;

	for (struct model_slab *slab = m->slabs; slab <= m->slabs + m->size / unit; slab++) {
		empty += slab->class == block.size && !slab->live;
		if (slab->class && slab->start == block.start - block.start % unit)
			home = slab;
	}
	if (!home) {
		buddy_free(m, block);
		return;
	}
	if (home->live == unit / home->class)
		home->joined = ++m->clock;
	home->used[block.start % unit / home->class] = false;
	if (!--home->live && empty == m->options.keep) {
		home->class = 0;
		buddy_free(m, (struct piece){ home->start, unit });
	}
}

const struct model_rules slab_rules = { buddy_start, slab_alloc, slab_free };
