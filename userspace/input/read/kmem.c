// SPDX-License-Identifier: GPL-2.0
/*
 * Reads the kernel's kmem events, as tracefs, `trace-cmd report` and `perf script` print them:
 *
 *   init-1 [001] ..... 1.605: kmalloc: call_site=f+0x10b/0x140 ptr=ff2f092cbffaf7e0 bytes_req=72
 *   init-1 [001] ..... 3.475: mm_page_free: page=0000000048426f1c pfn=0x5d5e order=1
 *
 * What comes before the event's name differs between them. Lines of other events are passed over.
 */
#include "input/read/kmem.h"

#include "input/digits.h"
#include "input/read/frames.h"
#include "util/numeral.h"
#include "util/strings.h"

#define MAX_ORDER 40
#define MAX_PFN	  (1ULL << 62)
#define ENTRIES	  "# entries-in-buffer/entries-written:"

/* Slabs are made of pages, so a replay of both layers would count that memory twice. */
enum layer { NO_LAYER, SLAB, PAGES };

struct kmem {
	enum layer layer; /* that of the first allocation */
	bool is_mixed;
	bool has_records;
	bool has_tails;	  /* other fields follow an allocation's size */
	struct map large; /* by address, the size of each live large kmalloc that was seen once */
	struct frames frames;
};

enum action { ALLOC, KMALLOC, FREE };

struct event {
	const char *name;
	enum layer layer;
	enum action action;
};

static const struct event events[] = {
	{ "kmalloc", SLAB, KMALLOC },
	{ "kfree", SLAB, FREE },
	{ "kmem_cache_alloc", SLAB, ALLOC },
	{ "kmem_cache_free", SLAB, FREE },
	{ "mm_page_alloc", PAGES, ALLOC },
	{ "mm_page_free", PAGES, FREE },
	/* Those of older kernels. */
	{ "kmalloc_node", SLAB, KMALLOC },
	{ "kmem_cache_alloc_node", SLAB, ALLOC },
	{ "mm_page_free_direct", PAGES, FREE },
	{ "mm_pagevec_free", PAGES, FREE },
};

/* Finds a whole event name followed by a colon, and points *fields after that. */
static const struct event *find_event(const char *text, const char **fields)
{
	for (const char *colon = text; (colon = strchr(colon, ':')); colon++) {
		const char *name = colon;

		while (name > text && (isalpha((u8)name[-1]) || name[-1] == '_'))
			name--;
		if (name == colon || (name > text && !strchr(" \t:", name[-1])))
			continue;
		*fields = colon + 1;
		for (size_t i = 0; i < ARRAY_SIZE(events); i++)
			if (word_is(name, colon - name, events[i].name))
				return &events[i];
	}
	return NULL;
}

/* `key` starts with a space, so that it matches no field's tail. */
static const char *field(const char *fields, const char *key)
{
	const char *found = strstr(fields, key);

	return found ? found + strlen(key) : NULL;
}

static int read_field(const char *fields, const char *key, unsigned int base, u64 *number,
		      char *why)
{
	const char *value = field(fields, key);

	*number = 0;
	if (value && (!strncmp(value, "(nil)", 5) || !strncmp(skip_blanks(value), "(null)", 6)))
		return 0;
	if (value && take_number(&value, base, number) && (!*value || isspace((u8)*value)))
		return 0;
	if (value && starts_with(value, "(____ptrval____)"))
		return explain(
			why, -ENODATA,
			"the kernel hid this pointer as (____ptrval____), as it does early in "
			"boot, so frees cannot be matched to blocks; write 0 to "
			"options/hash-ptr in tracefs and trace again");
	return explain(why, -EINVAL, "this kmem event has no number after%s", key);
}

/* A block of pages has its frame as its address, and its order as its size. */
static int read_block(const struct event *event, const char *fields, u64 *address, u64 *size,
		      char *why)
{
	int error;

	if (event->layer == SLAB) {
		error = read_field(fields, " ptr=", 16, address, why);
		if (error || event->action == FREE)
			return error;
		return read_field(fields, " bytes_req=", 10, size, why);
	}
	error = read_field(fields, " pfn=", 10, address, why);
	error = error ?: read_field(fields, " order=", 10, size, why);
	if (!error && *size > MAX_ORDER)
		return explain(why, -EINVAL, "no kernel has pages of order %llu", *size);
	return error;
}

/* Refuses a last line that stops at its size, where the lines before it went on. */
static int check_tail(struct kmem *state, const struct event *event, const struct line *line,
		      const char *fields, char *why)
{
	bool has_tail;

	if (event->action == FREE || (state->has_tails && !line->cut))
		return 0;
	has_tail = field(fields, event->layer == PAGES ? " migratetype" : " bytes_alloc");
	if (state->has_tails && !has_tail)
		return explain(why, -EINVAL, "the size may have lost some digits");
	state->has_tails = has_tail;
	return 0;
}

static bool is_other_layer(struct source *source, const struct event *event)
{
	struct kmem *state = source->state;

	if (!state->layer || state->layer == event->layer)
		return false;
	if (!state->is_mixed)
		source_note(source,
			    state->layer == SLAB ?
				    "this trace mixes two layers, so only its slab events are "
				    "replayed; for its pages, keep just the lines with mm_page" :
				    "this trace mixes two layers, so only its page events are "
				    "replayed; for its slabs, leave out the lines with mm_page");
	state->is_mixed = true;
	return true;
}

/* A kmalloc that is too large for a slab can be traced twice, the second time for its caller. */
static bool repeats_kmalloc(struct source *source, const struct event *event, u64 address, u64 size)
{
	struct map *large = &((struct kmem *)source->state)->large;
	bool is_large = event->action == KMALLOC && size > 2 * FRAME_BYTES;
	u64 *known = map_find(large, address);
	bool repeats = is_large && known && *known == size;

	if (known)
		map_remove(large, known);
	if (repeats) {
		recording_blame(&source->recording, address, source->site);
	} else if (is_large) {
		*large = large->stride ? *large : MAP_OF(u64);
		*(u64 *)xmap_insert(large, address) = size;
	}
	return repeats;
}

static void record_object(struct source *source, const struct event *event, u64 address, u64 size)
{
	if (!address || address == NO_ADDRESS)
		source->recording.skipped++;
	else if (repeats_kmalloc(source, event, address, size))
		return;
	else if (event->action == FREE)
		source_record(source, address, NO_ADDRESS, 0);
	else
		source_record(source, NO_ADDRESS, address, size);
}

static void record_pages(struct source *source, const struct event *event, u64 pfn, u64 order)
{
	struct kmem *state = source->state;

	/* A failed allocation shows frame 0 or -1. */
	if (!pfn || pfn > MAX_PFN)
		source->recording.skipped++;
	else if (event->action == FREE)
		frames_free(&state->frames, source, pfn, 1ULL << order);
	else
		frames_alloc(&state->frames, source, pfn, 1ULL << order);
}

static void read_comment(struct source *source, const char *text)
{
	char note[ALLOCLAB_MESSAGE_MAX];
	u64 kept, written;

	if (starts_with(text, KMEM_ENDED_EARLY)) {
		source_note(source, "the recording ended early, before its command did; "
				    "what is live here may have been freed later");
	} else if (starts_with(text, KMEM_MISSED_CALLS)) {
		source_note(source, "the kernel lost events during this recording, "
				    "so some blocks or frees are missing");
	} else if (sscanf(text, ENTRIES "%llu/%llu", &kept, &written) == 2 && kept < written) {
		snprintf(note, sizeof(note),
			 "the kernel lost %s of %s events, so some blocks or frees are missing; "
			 "trace with a larger buffer_size_kb, or with `alloclab record --kernel`",
			 COUNT(written - kept), COUNT(written));
		source_note(source, note);
	}
}

static int read_other_line(struct source *source, const struct line *line, char *why)
{
	struct kmem *state = source->state;

	if (strstr(line->text, "[LOST ") || strstr(line->text, "EVENTS DROPPED]") ||
	    strstr(line->text, "PERF_RECORD_LOST"))
		source_note(source, "the kernel lost events here; the replay goes on");
	else if (line->text[0] == '#')
		read_comment(source, line->text);
	else if (line->cut && state->has_records && !strchr(line->text, '='))
		return explain(why, -EINVAL, "no event");
	return 0;
}

static int read_line(struct source *source, const struct line *line, char *why)
{
	struct kmem *state = source->state;
	const char *fields = NULL;
	const struct event *event = line->text[0] == '#' ? NULL : find_event(line->text, &fields);
	u64 address, size = 0;
	int error;

	if (!event)
		return read_other_line(source, line, why);
	if (is_other_layer(source, event))
		return 0;
	error = read_block(event, fields, &address, &size, why);
	error = error ?: check_tail(state, event, line, fields, why);
	if (error)
		return error;
	if (source->flags & SOURCE_CALLERS) {
		const char *caller = field(fields, " call_site=") ?: "";

		source_blame(source, next_word(&caller));
	}
	if (event->layer == PAGES)
		record_pages(source, event, address, size);
	else
		record_object(source, event, address, size);
	if (event->action != FREE)
		state->layer = event->layer;
	state->has_records = true;
	return 0;
}

static bool claims(const struct line *line)
{
	const char *fields = NULL;

	if (line->text[0] == '#')
		return starts_with(line->text, "# tracer: ") || starts_with(line->text, ENTRIES);
	return find_event(line->text, &fields) &&
	       (field(fields, " ptr=") || field(fields, " pfn="));
}

static int finish(struct source *source, char *why)
{
	struct kmem *state = source->state;

	if (state->has_records)
		return 0;
	return explain(
		why, -EINVAL,
		"this kernel trace has no kmalloc, kmem_cache_alloc or mm_page_alloc events");
}

static void destroy(void *state)
{
	map_destroy(&((struct kmem *)state)->large);
	frames_destroy(&((struct kmem *)state)->frames);
}

const struct format kmem_format = {
	.name = "kmem",
	.claims = claims,
	.read = read_line,
	.finish = finish,
	.state_bytes = sizeof(struct kmem),
	.destroy = destroy,
	.recorded = true,
};
