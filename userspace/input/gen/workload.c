// SPDX-License-Identifier: GPL-2.0
/* Finds a generator by name, reads its settings, and collects the steps that it emits. */
#include "input/gen/workload.h"

#define PREFIX "gen:"

/* Where the settings that every generator has follow its own. */
enum { SEED = GENERATOR_SETTINGS, COUNT };

struct generation {
	struct workload work;
	const struct generator *generator;
	steps_t *queue;
	struct name_pool names;
	u32 emitted;
};

static const struct setting seed_setting = { "seed", .most = U64_MAX };
static const struct setting count_setting = { "count", .least = 1, .most = 1 << 30 };

bool is_generated(const char *input)
{
	return !strncasecmp(input, PREFIX, strlen(PREFIX));
}

const struct generator *generator_at(size_t index)
{
	size_t blocks = 0;

	while (block_generators[blocks])
		blocks++;
	return index < blocks ? block_generators[index] : object_generators[index - blocks];
}

static const struct generator *find(const char *name, size_t length, char *why)
{
	struct text text = text_in(why, ALLOCLAB_MESSAGE_MAX);
	const struct generator *generator;

	text_add(&text, "no such generator; there are");
	for (size_t i = 0; (generator = generator_at(i)); i++) {
		if (word_is(name, length, generator->name))
			break;
		text_add(&text, "%s %s", i ? "," : "", generator->name);
	}
	return generator;
}

static int read_settings(const struct generator *generator, const char *rest, u64 *values,
			 char *why)
{
	struct setting_list list = { generator->name,
				     { [SEED] = &seed_setting, [COUNT] = &count_setting } };

	for (int i = 0; generator->settings && generator->settings[i].name; i++) {
		list.settings[i] = &generator->settings[i];
		values[i] = generator->settings[i].preset;
	}
	values[SEED] = 1;
	values[COUNT] = generator->count;
	if (settings_parse(&list, rest, values, why))
		return -EINVAL;
	return generator->configure ? generator->configure(values, why) : 0;
}

int generation_open(const char *input, struct generation **opened, char *why)
{
	const char *name = input + strlen(PREFIX);
	size_t length = strcspn(name, ":");
	char cause[ALLOCLAB_MESSAGE_MAX];
	const struct generator *generator = find(name, length, cause);
	u64 values[SETTING_LIST_MAX] = { 0 };
	struct generation *generation;

	if (!generator || read_settings(generator, name + length, values, cause))
		return explain(why, -EINVAL, "%s: %s", input, cause);
	generation = xcalloc(1, sizeof(*generation));
	generation->generator = generator;
	memcpy(generation->work.value, values, sizeof(generation->work.value));
	generation->work.count = values[COUNT];
	generation->work.random = values[SEED];
	generation->work.state = xcalloc(1, generator->state_size ?: 1);
	*opened = generation;
	return 0;
}

void generation_close(struct generation *generation)
{
	if (!generation)
		return;
	if (generation->generator->destroy)
		generation->generator->destroy(&generation->work);
	free(generation->work.state);
	free(generation->names.unused.items);
	free(generation);
}

bool generation_fill(struct generation *generation, steps_t *queue, size_t wanted)
{
	generation->queue = queue;
	while (queue->count < wanted)
		if (!generation->generator->turn(&generation->work))
			return false;
	return true;
}

bool generation_makes_objects(const struct generation *generation)
{
	return generation->generator->objects;
}

u32 generation_names(const struct generation *generation)
{
	return generation->names.count;
}

double generation_progress(const struct generation *generation)
{
	return (double)generation->work.made / (double)generation->work.count;
}

static struct generation *generation_of(struct workload *work)
{
	return container_of(work, struct generation, work);
}

void emit(struct workload *work, struct step step)
{
	struct generation *generation = generation_of(work);

	if (step.op == ALLOCLAB_COLLECT || step.op == ALLOCLAB_STEP || step.op == STEP_SHOW)
		step.name = NO_NAME;
	else if (step.name >= generation->names.count)
		generation->names.count = step.name + 1;
	work->made += step.op == ALLOCLAB_ALLOC || step.op == ALLOCLAB_NEW;
	step.line = step.site = ++generation->emitted;
	*vector_push(generation->queue) = step;
}

u32 emit_alloc(struct workload *work, u64 size)
{
	u32 name = name_take(&generation_of(work)->names);

	emit(work, (struct step){ .op = ALLOCLAB_ALLOC, .name = name, .size = size });
	return name;
}

void emit_realloc(struct workload *work, u32 name, u64 size)
{
	emit(work, (struct step){ .op = ALLOCLAB_REALLOC, .name = name, .size = size });
}

void emit_free(struct workload *work, u32 name)
{
	emit(work, (struct step){ .op = ALLOCLAB_FREE, .name = name });
	name_give(&generation_of(work)->names, name);
}
