// SPDX-License-Identifier: GPL-2.0
/* The batch executor on every collector, against a graph in which nothing moves or is freed. */
#include "arena.h"

#define ROOTS	  8
#define MAX_SLOTS 6

struct node {
	u64 refs;
	u64 bytes;
	u64 word; /* the first eight bytes of its data */
	struct node *slot[MAX_SLOTS];
};

struct graph_model {
	struct node nodes[MAX_REQUESTS];
	size_t count;
	struct node *roots[ROOTS];
};

static struct alloclab_request take_request(struct input *input)
{
	static const u8 ops[] = { ALLOCLAB_NEW,	  ALLOCLAB_NEW,	 ALLOCLAB_SET,	  ALLOCLAB_SET,
				  ALLOCLAB_GET,	  ALLOCLAB_LET,	 ALLOCLAB_LOAD,	  ALLOCLAB_STORE,
				  ALLOCLAB_WRITE, ALLOCLAB_STEP, ALLOCLAB_COLLECT };
	u64 shape = take_bytes(input, 1), pick = take_bytes(input, 1);
	struct alloclab_request request = { .op = ops[shape % ARRAY_SIZE(ops)],
					    .root = pick % ROOTS,
					    .fill = pick };

	if (request.op == ALLOCLAB_SET || request.op == ALLOCLAB_GET || request.op == ALLOCLAB_LET)
		request.source = pick >= 224 ? ALLOCLAB_NONE : pick / ROOTS % ROOTS;
	else
		request.size = take_amount(input);
	if (request.op == ALLOCLAB_LOAD || request.op == ALLOCLAB_STORE ||
	    request.op == ALLOCLAB_WRITE)
		request.at = shape >= 192 ? take_amount(input) : 0;
	else
		request.slot =
			shape >= 250 ? take_amount(input) : shape / ARRAY_SIZE(ops) % MAX_SLOTS;
	if (request.op == ALLOCLAB_NEW && request.refs < U32_MAX)
		request.refs %= MAX_SLOTS;
	return request;
}

static void check_data(struct node *node, const struct alloclab_request *request,
		       const struct alloclab_result *result)
{
	u64 at = request->at, length = request->op == ALLOCLAB_WRITE ? request->size : sizeof(u64);

	expect(!result->status == (node && at <= node->bytes && length <= node->bytes - at));
	if (result->status || at >= sizeof(u64))
		return;
	length = min(length, sizeof(u64) - at);
	if (request->op == ALLOCLAB_WRITE)
		memset((char *)&node->word + at, request->fill, length);
	else if (request->op == ALLOCLAB_STORE)
		memcpy((char *)&node->word + at, &request->value, length);
	else
		expect(!memcmp((char *)&node->word + at, &result->value, length));
}

static void check_result(struct graph_model *model, const struct alloclab_request *request,
			 const struct alloclab_result *result)
{
	struct node *source = request->source < ROOTS ? model->roots[request->source] : NULL;
	struct node **root = &model->roots[request->root];

	switch (request->op) {
	case ALLOCLAB_NEW:
		expect(!result->status || result->status == ALLOCLAB_NO_MEMORY);
		model->nodes[model->count] = (struct node){ request->refs, request->size };
		if (!result->status)
			*root = &model->nodes[model->count++];
		break;
	case ALLOCLAB_SET:
		expect(!result->status == (*root && request->slot < (*root)->refs));
		if (!result->status)
			(*root)->slot[request->slot] = source;
		break;
	case ALLOCLAB_GET:
		expect(!result->status == (source && request->slot < source->refs));
		if (result->status)
			break;
		source = source->slot[request->slot];
		/* fall through */
	case ALLOCLAB_LET:
		expect(!source == (result->offset == ALLOCLAB_NONE));
		*root = source;
		break;
	case ALLOCLAB_LOAD:
	case ALLOCLAB_STORE:
	case ALLOCLAB_WRITE:
		check_data(*root, request, result);
		break;
	default:
		expect(!result->status);
	}
}

FUZZ_TARGET(objects)
{
	struct alloclab *lab = take_arena(&input, collectors);
	struct graph_model model = { .count = 0 };
	char why[ALLOCLAB_MESSAGE_MAX];

	if (!lab)
		return;
	for (int i = 0; input.size && i < MAX_REQUESTS; i++) {
		struct alloclab_request request = take_request(&input);
		struct alloclab_result result;

		expect(alloclab_run(lab, &request, &result, 1) == 1);
		check_result(&model, &request, &result);
	}
	expect(!alloclab_check(lab, why));
	finish_arena(lab);
}
