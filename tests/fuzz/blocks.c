// SPDX-License-Identifier: GPL-2.0
/*
 * The batch executor on every manual allocator, against a list of the blocks that should be live.
 * Once the client has scribbled outside its blocks, all that is asked is no crash and no hang.
 */
#include "arena.h"

#define BATCH	 8
#define SCRIBBLE 0

struct client_model {
	struct alloclab *lab;
	struct block live[MAX_REQUESTS];
	size_t count;
	u64 seen[256]; /* the latest offsets, live or not */
	u8 latest;
	bool scribbled;
};

static struct block *find_live(struct client_model *model, u64 offset)
{
	for (size_t i = 0; i < model->count; i++)
		if (model->live[i].offset == offset)
			return &model->live[i];
	return NULL;
}

static void add_live(struct client_model *model, const struct alloclab_request *request,
		     const struct alloclab_result *result)
{
	struct block block = { result->offset, max_t(u64, result->size, 1) };

	expect(result->size >= request->size);
	expect(!request->align || block.offset % request->align == 0);
	for (const struct block *other = model->live; other < model->live + model->count; other++)
		expect(block.offset >= other->offset + other->size ||
		       other->offset >= block.offset + block.size);
	model->live[model->count++] = block;
}

static void check_result(struct client_model *model, const struct alloclab_request *request,
			 const struct alloclab_result *result)
{
	const struct alloclab_info *info = alloclab_info(model->lab);
	bool places = request->op == ALLOCLAB_ALLOC || request->op == ALLOCLAB_REALLOC;
	bool frees = (request->op == ALLOCLAB_FREE || request->op == ALLOCLAB_REALLOC) &&
		     request->block != ALLOCLAB_NONE;
	struct block *old =
		request->flags & ALLOCLAB_STALE ? NULL : find_live(model, request->block);

	expect(result->status < ALLOCLAB_STATUS_END);
	if (places && !result->status) {
		expect(result->offset < info->size && result->size <= info->size - result->offset);
		model->seen[++model->latest] = result->offset;
	}
	/* Under the guard, a stray write really lands. */
	model->scribbled |=
		request->op == ALLOCLAB_WRITE && result->status && strstr(info->spec, "guard=on");
	if (model->scribbled)
		return;
	expect(result->status != ALLOCLAB_CORRUPT);
	expect(!frees || old || result->status);
	expect(request->op != ALLOCLAB_FREE || !old || !result->status);
	if (frees && !result->status)
		*old = model->live[--model->count];
	if (places && !result->status)
		add_live(model, request, result);
}

static struct alloclab_request take_request(struct input *input, const struct client_model *model,
					    u32 index)
{
	static const u8 ops[] = { ALLOCLAB_ALLOC, ALLOCLAB_ALLOC,   ALLOCLAB_ALLOC, ALLOCLAB_FREE,
				  ALLOCLAB_FREE,  ALLOCLAB_REALLOC, ALLOCLAB_WRITE, ALLOCLAB_READ };
	u64 shape = take_bytes(input, 1), pick = take_bytes(input, 1);
	struct alloclab_request request = { .op = ops[shape % 8], .fill = pick };

	if (request.op != ALLOCLAB_FREE)
		request.size = take_amount(input);
	if (shape & 8)
		request.align = request.op >= ALLOCLAB_READ || pick & 64 ? take_amount(input) :
									   1ULL << pick % 16;
	if (request.op == ALLOCLAB_ALLOC)
		return request;
	request.block = model->seen[(u8)(model->latest - pick)];
	if (shape / 16 == 12)
		request.flags = ALLOCLAB_STALE;
	else if (shape / 16 == 13)
		request.block = take_amount(input);
	else if (shape / 16 == 14 && index)
		request.flags = ALLOCLAB_EARLIER, request.block = pick % index;
	else if (shape / 16 == 15)
		request.op = pick % 16, request.flags = pick / 64;
	return request;
}

static void run_batch(struct client_model *model, struct input *input, u32 count)
{
	struct alloclab_request requests[BATCH];
	struct alloclab_result results[BATCH];
	int done;

	for (u32 i = 0; i < count; i++)
		requests[i] = take_request(input, model, i);
	done = alloclab_run(model->lab, requests, results, count);
	expect(done == -EINVAL || done == (int)count);
	for (int i = 0; i < done; i++) {
		if (requests[i].flags & ALLOCLAB_EARLIER)
			requests[i].block = results[requests[i].block].offset;
		check_result(model, &requests[i], &results[i]);
	}
}

static void scribble(struct client_model *model, struct input *input)
{
	u64 size = alloclab_info(model->lab)->size;
	u64 block = model->seen[(u8)(model->latest - take_bytes(input, 1))];
	u64 offset = (block + take_amount(input) - 32) % size;
	u64 word = take_amount(input);

	memcpy((char *)alloclab_memory(model->lab) + offset, &word,
	       min_t(u64, sizeof(word), size - offset));
	model->scribbled = true;
}

FUZZ_TARGET(blocks)
{
	struct client_model model = { .lab = take_arena(&input, manual_allocators) };
	char why[ALLOCLAB_MESSAGE_MAX];
	struct alloclab_stats stats;

	if (!model.lab)
		return;
	for (u32 requests = 0; input.size && requests + BATCH <= MAX_REQUESTS;) {
		u64 pick = take_bytes(&input, 1);

		if (pick == SCRIBBLE)
			scribble(&model, &input);
		else
			run_batch(&model, &input, 1 + pick % BATCH);
		requests += 1 + pick % BATCH;
	}
	expect(!alloclab_check(model.lab, why) || model.scribbled);
	expect(!alloclab_stats(model.lab, &stats));
	expect(stats.live_blocks == model.count || model.scribbled);
	finish_arena(model.lab);
}
