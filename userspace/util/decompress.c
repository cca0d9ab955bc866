// SPDX-License-Identifier: GPL-2.0
/*
 * A stack of layers, each of which decodes the one below: the file, then one for each compression.
 *
 * zlib reads gzip, because libarchive does not verify gzip's checksum. libarchive reads the rest,
 * but may take a damaged header for the end of the input, so we look at what it leaves unread.
 */
#define ZLIB_CONST
#include <archive.h>
#include <unistd.h>
#include <zlib.h>

#include "util/decompress.h"
#include "util/memory.h"

#define BLOCK_SIZE (64U << 10)
/* A file can be made to decompress to itself, or to almost any size. */
#define MOST_LAYERS  6
#define VERIFY_LIMIT (1ULL << 30)
/* It starts no text and no archive, and a pipe may deliver no more than this at first. */
#define GZIP_FIRST_BYTE 0x1f

struct layer {
	/* Points `next` to more bytes, and returns how many; 0 at the end, or if it fails. */
	size_t (*fill)(struct layer *layer);
	const u8 *next;
	size_t left;
	bool ended;
	struct decompressor *owner;
	u8 *block;

	z_stream gzip;
	bool in_member;

	struct archive *archive;
	u64 fed;      /* to libarchive */
	u64 data_end; /* of those bytes, the last that is not zero */
};

struct decompressor {
	struct layer layers[MOST_LAYERS];
	struct layer *top;
	int fd;
	FILE *copy;
	const u8 *memory;
	size_t memory_size;
	u64 position;
	bool compressed;
	char error[ALLOCLAB_MESSAGE_MAX];
};

/* The first failure is the cause of any others. */
static size_t fail(struct layer *layer, const char *what, const char *detail)
{
	if (!*layer->owner->error)
		explain_why(layer->owner->error, "%s%s%s", what, detail ? ": " : "", detail ?: "");
	return 0;
}

/* Returns whether the layer has unread bytes. */
static bool refill(struct layer *layer)
{
	if (!layer->left && !layer->ended) {
		layer->left = layer->fill(layer);
		layer->ended = !layer->left;
	}
	return layer->left;
}

static void consume(struct layer *layer, size_t count)
{
	layer->next += count;
	layer->left -= count;
}

/* ---- The input itself ---- */

static size_t fill_from_fd(struct layer *layer)
{
	ssize_t got = TEMP_FAILURE_RETRY(read(layer->owner->fd, layer->block, BLOCK_SIZE));

	if (got < 0)
		return fail(layer, strerror(errno), NULL);
	if (layer->owner->copy)
		fwrite(layer->block, 1, got, layer->owner->copy);
	layer->next = layer->block;
	layer->owner->position += got;
	return got;
}

static size_t fill_from_memory(struct layer *layer)
{
	struct decompressor *owner = layer->owner;
	size_t size = min_t(u64, owner->memory_size - owner->position, BLOCK_SIZE);

	layer->next = owner->memory + owner->position;
	owner->position += size;
	return size;
}

/* ---- gzip ---- */

static size_t fail_trailing(struct layer *layer)
{
	return fail(layer, "its compressed data is followed by damaged or foreign bytes", NULL);
}

/* Members may follow one another, and tar may pad the last with zeros. */
static bool start_member(struct layer *layer, struct layer *below)
{
	while (refill(below) && !*below->next)
		consume(below, 1);
	if (!below->left)
		return false;
	if (*below->next != GZIP_FIRST_BYTE)
		return fail_trailing(layer);
	inflateReset(&layer->gzip);
	return true;
}

static size_t fill_from_gzip(struct layer *layer)
{
	struct layer *below = layer - 1;
	z_stream *gzip = &layer->gzip;

	layer->next = gzip->next_out = layer->block;
	gzip->avail_out = BLOCK_SIZE;
	while (gzip->avail_out == BLOCK_SIZE && (layer->in_member || start_member(layer, below))) {
		int status;

		if (!refill(below))
			return fail(layer, "its gzip data is cut short", NULL);
		gzip->next_in = below->next;
		gzip->avail_in = below->left;
		status = inflate(gzip, Z_NO_FLUSH);
		consume(below, below->left - gzip->avail_in);
		if (status != Z_OK && status != Z_STREAM_END)
			return fail(layer, "its gzip data is damaged", gzip->msg);
		layer->in_member = status == Z_OK;
	}
	return BLOCK_SIZE - gzip->avail_out;
}

static void start_gzip(struct layer *layer)
{
	layer->fill = fill_from_gzip;
	layer->block = xcalloc(BLOCK_SIZE, 1);
	layer->owner->compressed = true;
	/* Adding 16 asks for gzip's header and trailer. */
	must(inflateInit2(&layer->gzip, MAX_WBITS + 16) == Z_OK ? layer : NULL);
}

/* ---- The other compressions ---- */

static la_ssize_t feed_libarchive(struct archive *archive, void *arg, const void **bytes)
{
	struct layer *layer = arg, *below = layer - 1;
	size_t size = refill(below) ? below->left : 0, data = size;

	while (data && !below->next[data - 1])
		data--;
	if (data)
		layer->data_end = layer->fed + data;
	layer->fed += size;
	*bytes = below->next;
	below->left = 0;
	return size;
}

static size_t fail_in_libarchive(struct layer *layer)
{
	return fail(layer, "its compressed data is damaged or cut short",
		    archive_error_string(layer->archive));
}

static size_t fill_from_libarchive(struct layer *layer)
{
	const void *bytes;
	la_int64_t offset;
	size_t size;
	int status = archive_read_data_block(layer->archive, &bytes, &size, &offset);
	u64 used = archive_filter_bytes(layer->archive, -1);

	if (status == ARCHIVE_OK) {
		layer->next = bytes;
		return size;
	}
	if (status != ARCHIVE_EOF)
		return fail_in_libarchive(layer);
	while (layer->data_end <= used && feed_libarchive(layer->archive, layer, &bytes))
		;
	return layer->data_end > used ? fail_trailing(layer) : 0;
}

static void start_libarchive(struct layer *layer)
{
	struct archive *archive = must(archive_read_new());
	struct archive_entry *entry;
	int status;

	layer->fill = fill_from_libarchive;
	layer->archive = archive;
	/* Not every filter: some of the others match plain text, or run outside programs. */
	archive_read_support_filter_bzip2(archive);
	archive_read_support_filter_xz(archive);
	archive_read_support_filter_zstd(archive);
	archive_read_support_filter_lz4(archive);
	archive_read_support_format_raw(archive);
	archive_read_support_format_empty(archive);
	status = archive_read_open(archive, layer, NULL, feed_libarchive, NULL) ?:
			 archive_read_next_header(archive, &entry);
	layer->ended = status != ARCHIVE_OK;
	if (status < 0)
		fail_in_libarchive(layer);
	else if (status == ARCHIVE_EOF && layer->data_end > (u64)archive_filter_bytes(archive, -1))
		fail_trailing(layer);
	layer->owner->compressed |= archive_filter_count(archive) > 1;
}

/* ---- The stack ---- */

static struct decompressor *stack_layers(struct decompressor *decompressor)
{
	struct layer *top = decompressor->layers;

	top->owner = decompressor;
	while (refill(top) && top < &decompressor->layers[MOST_LAYERS - 1]) {
		bool is_gzip = *top->next == GZIP_FIRST_BYTE;

		if (!is_gzip && top->archive)
			break;
		(++top)->owner = decompressor;
		if (is_gzip)
			start_gzip(top);
		else
			start_libarchive(top);
	}
	decompressor->top = top;
	return decompressor;
}

struct decompressor *decompress_fd(int fd, FILE *copy)
{
	struct decompressor *decompressor = xcalloc(1, sizeof(*decompressor));

	decompressor->fd = fd;
	decompressor->copy = copy;
	decompressor->layers[0].fill = fill_from_fd;
	decompressor->layers[0].block = xcalloc(BLOCK_SIZE, 1);
	return stack_layers(decompressor);
}

struct decompressor *decompress_memory(const void *bytes, size_t size)
{
	struct decompressor *decompressor = xcalloc(1, sizeof(*decompressor));

	decompressor->memory = bytes ?: "";
	decompressor->memory_size = size;
	decompressor->layers[0].fill = fill_from_memory;
	return stack_layers(decompressor);
}

void decompress_free(struct decompressor *decompressor)
{
	for (struct layer *layer = decompressor->layers; layer <= decompressor->top; layer++) {
		if (layer->fill == fill_from_gzip)
			inflateEnd(&layer->gzip);
		archive_read_free(layer->archive);
		free(layer->block);
	}
	free(decompressor);
}

static int report(const struct decompressor *decompressor, char *why)
{
	return *decompressor->error ? explain(why, -EIO, "%s", decompressor->error) : 0;
}

ssize_t decompress_read(struct decompressor *decompressor, void *buffer, size_t size, char *why)
{
	struct layer *top = decompressor->top;
	size_t done = 0;

	while (done < size && refill(top)) {
		size_t count = min(size - done, top->left);

		memcpy((char *)buffer + done, top->next, count);
		consume(top, count);
		done += count;
	}
	return report(decompressor, why) ?: (ssize_t)done;
}

int decompress_verify(struct decompressor *decompressor, char *why)
{
	struct layer *top = decompressor->top;

	for (u64 skipped = 0; decompressor->compressed && refill(top); top->left = 0) {
		skipped += top->left;
		if (skipped > VERIFY_LIMIT)
			return explain(why, -EFBIG, "it holds more than 1 GB");
	}
	return report(decompressor, why);
}

bool decompress_is_plain(const struct decompressor *decompressor)
{
	return !decompressor->compressed && !*decompressor->error;
}

u64 decompress_position(const struct decompressor *decompressor)
{
	return decompressor->position;
}
