// SPDX-License-Identifier: GPL-2.0
/* Finds a generator by name, reads its settings, and collects the steps that it emits. */
#include "input/gen/workload.h"

#define PREFIX "gen:"

/* Where the settings that every generator has follow its own. */
enum { SEED = GENERATOR_SETTINGS, COUNT };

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

static int read_settings(struct workload *work, const char *rest, char *why)
{
	const struct generator *generator = work->generator;
	struct setting_list list = { generator->name,
				     { [SEED] = &seed_setting, [COUNT] = &count_setting } };
	u64 *values = work->value;

	for (int i = 0; generator->settings[i].name; i++) {
		list.settings[i] = &generator->settings[i];
		values[i] = generator->settings[i].preset;
	}
	values[SEED] = 1;
	values[COUNT] = generator->count;
	if (settings_parse(&list, rest, values, why))
		return -EINVAL;
	work->count = values[COUNT];
	work->random = values[SEED];
	return generator->configure ? generator->configure(values, why) : 0;
}

int workload_open(const char *input, struct workload **opened, char *why)
{
	const char *name = input + strlen(PREFIX);
	size_t length = strcspn(name, ":");
	char cause[ALLOCLAB_MESSAGE_MAX];
	struct workload work = { find(name, length, cause) };

	if (!work.generator || read_settings(&work, name + length, cause))
		return explain(why, -EINVAL, "%s: %s", input, cause);
	work.state = xcalloc(work.generator->state_size, 1);
	*opened = xcalloc(1, sizeof(work));
	**opened = work;
	return 0;
}

void workload_close(struct workload *work)
{
	if (!work)
		return;
	free(work->state);
	free(work->held.items);
	free(work->names.unused.items);
	free(work);
}

bool workload_fill(struct workload *work, steps_t *queue, size_t wanted)
{
	work->queue = queue;
	while (queue->count < wanted && !is_done(work))
		work->generator->turn(work);
	while (queue->count < wanted && work->held.count)
		drop_latest(work);
	return !is_done(work) || work->held.count;
}

void emit(struct workload *work, struct step step)
{
	if (step.op == ALLOCLAB_COLLECT)
		step.name = NO_NAME;
	else if (step.name >= work->names.count)
		work->names.count = step.name + 1;
	work->made += step.op == ALLOCLAB_ALLOC || step.op == ALLOCLAB_NEW;
	step.line = step.site = ++work->emitted;
	*vector_push(work->queue) = step;
}

u32 emit_alloc(struct workload *work, u64 size)
{
	u32 name = name_take(&work->names);

	emit(work, (struct step){ .op = ALLOCLAB_ALLOC, .name = name, .size = size });
	return name;
}

void emit_free(struct workload *work, u32 name)
{
	emit(work, (struct step){ .op = ALLOCLAB_FREE, .name = name });
	name_give(&work->names, name);
}

void hold(struct workload *work, u64 size)
{
	*vector_push(&work->held) = (struct held_block){ emit_alloc(work, size), size };
}

void thin_out(struct workload *work, u64 every)
{
	size_t first = work->kept;

	for (size_t i = first; i < work->held.count; i++) {
		if ((i - first) % every)
			emit_free(work, work->held.items[i].name);
		else
			work->held.items[work->kept++] = work->held.items[i];
	}
	work->held.count = work->kept;
	work->round++;
}

void drop_latest(struct workload *work)
{
	emit_free(work, work->held.items[--work->held.count].name);
}
