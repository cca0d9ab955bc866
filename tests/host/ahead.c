// SPDX-License-Identifier: GPL-2.0
/* A recording that a second thread reads, against the same one read plainly. */
#include "../common/test.h"
#include "run/replay.h"

/* Twice as many steps go round the ring of chunks more than once. */
#define BLOCKS 25000

struct reading {
	struct source *source;
	u64 stop_after; /* steps; 0 for never */
	u64 steps;
	u64 digest;
	int result;
	char why[ALLOCLAB_MESSAGE_MAX];
};

/* Asks of the source all that ahead.h allows while the thread has it. */
static int digest_step(const struct outcome *outcome, void *arg)
{
	struct reading *reading = arg;
	char buffer[2 * STEP_TEXT_MAX];
	struct text text = text_in(buffer, sizeof(buffer));

	if (reading->steps % 2 == 0) {
		text_add(&text, "%s", source_info(reading->source)->name);
		source_format(reading->source, outcome->step, &text);
		source_site(reading->source, outcome->step->site, &text);
	}
	reading->digest =
		random_stir(reading->digest + outcome->result.offset, buffer, text.length);
	return ++reading->steps == reading->stop_after ? -ECANCELED : 0;
}

static void replay_text(const char *text, bool ahead, struct reading *reading)
{
	struct replay_options options = { .watch = digest_step, .arg = reading, .ahead = ahead };
	struct alloclab *lab = open_arena(.spec = "slab", .size = 1 << 20);
	struct replay *replay;

	assert_ok(source_open_memory("log", text, strlen(text), 0, &reading->source, why));
	replay = replay_new(lab, reading->source, &options);
	reading->result = replay_run(replay, reading->why);
	replay_free(replay);
	source_close(reading->source);
	alloclab_close(lab);
}

/* Replays an mtrace log that has this last line in both ways, and returns the result of both. */
static int replay_both_ways(const char *last_line, u64 stop_after)
{
	struct reading plain = { .stop_after = stop_after }, ahead = plain;
	struct content log;
	FILE *out = content_stream(&log);

	fputs("= Start\n", out);
	for (int i = 1; i <= BLOCKS; i++)
		fprintf(out, "+ %#x %#x\n- %#x\n", 16 * i, 1 + i % 999, 16 * i);
	fputs(last_line, out);
	fclose(out);
	replay_text(log.bytes, false, &plain);
	replay_text(log.bytes, true, &ahead);
	free(log.bytes);

	assert_int_equal(ahead.result, plain.result);
	if (plain.result == -EINVAL) {
		assert_string_equal(ahead.why, plain.why);
	} else {
		assert_int_equal(ahead.steps, stop_after ?: 2 * BLOCKS);
		assert_int_equal(ahead.digest, plain.digest);
	}
	return ahead.result;
}

TEST(the_steps_are_the_same)
{
	assert_int_equal(replay_both_ways("= End\n", 0), 0);
}

TEST(a_bad_line_gives_the_same_error)
{
	assert_int_equal(replay_both_ways("+ 0x10 lots\n", 0), -EINVAL);
}

TEST(a_replay_may_stop_while_the_thread_reads)
{
	assert_int_equal(replay_both_ways("= End\n", 100), -ECANCELED);
}
