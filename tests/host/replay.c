// SPDX-License-Identifier: GPL-2.0
/* Random scripts, replayed in batches and singly, against a model of what names mean. */
#include "../common/test.h"
#include "run/replay.h"
#include "input/gen/workload.h"

#define NAMES 12
#define STEPS 3000

/* Names are C pointers: each holds a block's serial number, and blocks are never reused. */
struct model {
	struct {
		u64 offset;
		bool freed;
	} blocks[STEPS + NAMES + 1]; /* block 0 is NULL */
	u32 made;
	u32 value[NAMES];
	u64 digest;
	u64 seen[ALLOCLAB_STATUS_END];
	u64 leaks;
};

static u64 lost_by(const struct model *model, u32 name)
{
	u32 block = model->value[name], holders = 0;

	for (int i = 0; i < NAMES; i++)
		holders += model->value[i] == block;
	return block && !model->blocks[block].freed && holders == 1 ? model->blocks[block].offset :
								      ALLOCLAB_NONE;
}

static void point(struct model *model, u32 name, u64 offset)
{
	model->value[name] = offset == ALLOCLAB_NONE ? 0 : ++model->made;
	model->blocks[model->value[name]].offset = offset;
}

static void follow_block_request(struct model *model, const struct outcome *outcome)
{
	const struct step *step = outcome->step;
	const struct alloclab_result *result = &outcome->result;
	u32 block = model->value[step->name];

	if (model->blocks[block].freed) {
		assert_int_equal(result->status, step->op == ALLOCLAB_READ ?
							 ALLOCLAB_USE_AFTER_FREE :
							 ALLOCLAB_DOUBLE_FREE);
		return;
	}
	assert_int_equal(outcome->request.block,
			 block ? model->blocks[block].offset : ALLOCLAB_NONE);
	if (step->op == ALLOCLAB_READ) {
		assert_int_equal(result->status, block ? ALLOCLAB_OK : ALLOCLAB_INVALID_ARGUMENT);
		return;
	}
	assert_true(result->status <= ALLOCLAB_NO_MEMORY);
	if (step->op == ALLOCLAB_REALLOC && result->offset == outcome->request.block)
		return;
	model->blocks[block].freed = block;
	if (step->op == ALLOCLAB_REALLOC)
		point(model, step->name, result->offset);
}

static int follow(const struct outcome *outcome, void *arg)
{
	const struct step *step = outcome->step;
	struct model *model = arg;
	u64 lost = ALLOCLAB_NONE;

	if (step->op == ALLOCLAB_ALLOC) {
		lost = lost_by(model, step->name);
		point(model, step->name, outcome->result.offset);
	} else if (step->op == ALLOCLAB_LET) {
		lost = step->name == step->source ? lost : lost_by(model, step->name);
		model->value[step->name] = model->value[step->source];
	} else if (step->name != NO_NAME) {
		follow_block_request(model, outcome);
	} else if (!outcome->result.status) {
		for (u32 i = 1; i <= model->made; i++)
			model->blocks[i].freed |= model->blocks[i].offset == step->offset;
	}
	assert_int_equal(outcome->leaked, lost);
	model->leaks += lost != ALLOCLAB_NONE;
	model->seen[outcome->result.status]++;
	model->digest = random_stir(model->digest, &outcome->result, sizeof(outcome->result));
	return 0;
}

static char *random_script(u64 random)
{
	struct content script;
	FILE *out = content_stream(&script);

	for (int i = 0; i < NAMES; i++)
		fprintf(out, "alloc b%d 16\n", i);
	for (int i = 0; i < STEPS; i++) {
		u64 kind = random_below(&random, 16), name = random_below(&random, NAMES);
		u64 bytes = random_below(&random, 20) ? 1 + random_below(&random, 99) : 1 << 20;

		if (kind < 5)
			fprintf(out, "alloc b%llu %llu\n", name, bytes);
		else if (kind < 10)
			fprintf(out, "free b%llu\n", name);
		else if (kind < 13)
			fprintf(out, "realloc b%llu %llu\n", name, bytes);
		else if (kind == 13)
			fprintf(out, "let b%llu b%llu\n", name, random_below(&random, NAMES));
		else if (kind == 14)
			fprintf(out, "read b%llu 0 1\n", name);
		else
			fprintf(out, "free @%llu\n", 16 * random_below(&random, 200));
	}
	fclose(out);
	return script.bytes;
}

static struct replay_totals replay_on(const char *spec, struct source *source,
				      const struct replay_options *options)
{
	struct alloclab *lab = open_arena(.spec = spec, .size = 512 << 10);
	struct replay *replay = replay_new(lab, source, options);
	struct replay_totals totals;

	assert_ok(replay_run(replay, why));
	totals = *replay_totals(replay);
	replay_free(replay);
	source_close(source);
	alloclab_close(lab);
	return totals;
}

static u64 follow_script(const char *script, bool single)
{
	struct model *model __free(free) = xcalloc(1, sizeof(*model));
	struct replay_options options = { .watch = follow, .arg = model, .single = single };
	struct replay_totals totals;
	struct source *source;

	assert_ok(source_open_memory("s", script, strlen(script), 0, &source, why));
	totals = replay_on("buddy", source, &options);
	assert_int_equal(totals.leaked, model->leaks);
	assert_true(model->leaks && model->seen[ALLOCLAB_DOUBLE_FREE] &&
		    model->seen[ALLOCLAB_USE_AFTER_FREE] && model->seen[ALLOCLAB_NO_MEMORY]);
	return model->digest;
}

TEST(names_behave_like_pointers)
{
	for (u64 seed = 0; seed < 20; seed++) {
		char *script __free(free) = random_script(seed);

		assert_int_equal(follow_script(script, false), follow_script(script, true));
	}
}

static int digest_result(const struct outcome *outcome, void *digest)
{
	*(u64 *)digest = random_stir(*(u64 *)digest, &outcome->result, sizeof(outcome->result));
	return 0;
}

/* The arena is small enough for some requests to fail. */
TEST(generators_replay_alike_in_batches_and_singly)
{
	for (size_t i = 0; block_generators[i]; i++) {
		char *input __free(free) =
			xasprintf("gen:%s:count=3000", block_generators[i]->name);
		u64 digests[2] = { 0 };

		for (int single = 0; single < 2; single++) {
			struct replay_options options = { digest_result, &digests[single], single };
			struct replay_totals totals;
			struct source *source;

			assert_ok(source_open(input, 0, &source, why));
			totals = replay_on(i % 2 ? "bump" : "slab", source, &options);
			assert_true(totals.requests >= 6000);
			assert_int_equal(totals.rejected + totals.leaked, 0);
		}
		assert_int_equal(digests[0], digests[1]);
	}
}

TEST(statements_read_back_as_written)
{
	static const char *const lines[] = {
		"alloc a 20",	"alloc b 8 align=64",
		"realloc a 64", "write a -4 24",
		"read b 0 8",	"let c a",
		"let c nil",	"free a",
		"free @48",	"show",
		"collect",	"new p refs=2 bytes=16",
		"set p.1 p",	"set p.0 nil",
		"let r p.1",	"store p 8 42",
		"load p 8",	"step 100",
	};
	struct source *source = source_open_typed("typed");
	char buffer[STEP_TEXT_MAX];
	struct step step;

	assert_int_equal(source_type(source, "alloc z lots", &step, why), -EINVAL);
	assert_int_equal(source_type(source, "free z", &step, why), -EINVAL);
	for (size_t i = 0; i < ARRAY_SIZE(lines); i++) {
		struct text text = text_in(buffer, sizeof(buffer));

		assert_int_equal(source_type(source, lines[i], &step, why), 1);
		assert_int_equal(step.line, i + 1);
		source_format(source, &step, &text);
		assert_string_equal(buffer, lines[i]);
	}
	source_close(source);
}
