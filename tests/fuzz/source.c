// SPDX-License-Identifier: GPL-2.0
/* Scripts, recordings and generators: each is read, worded again, and replayed. */
#include "fuzz.h"
#include "run/replay.h"

/* A generator can go on for ever. */
#define MAX_STEPS 1000

static int report(const struct outcome *outcome, void *source)
{
	char buffer[STEP_TEXT_MAX];
	struct text text = text_in(buffer, sizeof(buffer));
	u32 status = outcome->result.status;

	source_format(source, outcome->step, &text);
	source_site(source, outcome->step->site, &text);
	outcome_report(source, outcome, stderr);
	/* Only a script can misuse an arena: a recording's oddities are mended as it is read. */
	expect(source_info(source)->script || status == ALLOCLAB_OK ||
	       status == ALLOCLAB_NO_MEMORY || status == ALLOCLAB_INVALID_ARGUMENT);
	return 0;
}

static void replay_source(struct source *source, unsigned int flags)
{
	bool collected = source_info(source)->objects && !(flags & SOURCE_MANUAL);
	struct alloclab_options options = { .spec = collected ? "marksweep" : "slab",
					    .size = 32 << 10,
					    .ledger = true };
	char why[ALLOCLAB_MESSAGE_MAX];
	const struct step *steps;
	struct replay *replay;
	struct alloclab *lab;

	expect(!alloclab_open(&options, &lab, why));
	replay =
		replay_new(lab, source, &(struct replay_options){ .watch = report, .arg = source });
	for (int done = 0, count; done < MAX_STEPS; done += count) {
		count = source_read(source, &steps, why);
		if (count <= 0 || replay_steps(replay, steps, min_t(u64, count, MAX_STEPS), why))
			break;
	}
	expect(!alloclab_check(lab, why));
	replay_free(replay);
	alloclab_close(lab);
	source_close(source);
}

static unsigned int flags_for(struct input input)
{
	return (input.size & 1 ? SOURCE_CALLERS : 0) | (input.size & 2 ? SOURCE_MANUAL : 0);
}

/* The opening line keeps the fuzzer's time on one format. */
static void read_after(const char *opening, struct input input)
{
	size_t size = strlen(opening) + input.size;
	char *file __free(free) = xcalloc(size + 1, 1), why[ALLOCLAB_MESSAGE_MAX] = "";
	struct source *source;

	memcpy(stpcpy(file, opening), input.bytes, input.size);
	if (source_open_memory("input", file, size, flags_for(input), &source, why))
		expect(*why);
	else
		replay_source(source, flags_for(input));
}

/* With no opening line, this target also covers telling formats apart. */
FUZZ_TARGET(script)
{
	struct source *typed = source_open_typed("typed");
	char why[ALLOCLAB_MESSAGE_MAX];
	struct step step;

	read_after("", input);
	while (input.size) {
		char *line __free(free) = take_line(&input);

		source_type(typed, line, &step, why);
	}
	source_close(typed);
}

FUZZ_TARGET(mtrace)
{
	read_after("= Start\n", input);
}

FUZZ_TARGET(kmem)
{
	read_after("sh-1 [000] ..... 1.0: kfree: call_site=f+0x1/0x2 ptr=00000000000000f0\n",
		   input);
}

FUZZ_TARGET(rep)
{
	read_after("100\n", input);
}

FUZZ_TARGET(generator)
{
	char *name __free(free) = xasprintf("gen:%s", input.bytes);
	char why[ALLOCLAB_MESSAGE_MAX] = "";
	struct source *source;

	if (source_open(name, flags_for(input), &source, why))
		expect(*why);
	else
		replay_source(source, flags_for(input));
}
