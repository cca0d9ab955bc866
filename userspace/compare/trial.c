// SPDX-License-Identifier: GPL-2.0
/* Replays an input for a comparison, as often as there are rows. */
#include <sys/mman.h>
#include <sys/stat.h>

#include "cache/locality.h"
#include "compare/trial.h"
#include "workload/workload.h"

struct trial {
	struct source *source;
	struct locality *locality;
	const char *spec;
	bool reported;
};

/* A pipe's bytes go to a temporary file, which is mapped: they need not fit in memory. */
static int copy_pipe(struct input *input, char *why)
{
	FILE *from = strcmp(input->name, "-") ? fopen(input->name, "r") : stdin;
	FILE *to = from ? tmpfile() : NULL;
	char buffer[1 << 16];
	void *copy = MAP_FAILED;
	size_t got;
	int error = 0;

	while (to && (got = fread(buffer, 1, sizeof(buffer), from)))
		input->size += fwrite(buffer, 1, got, to);
	if (to && !ferror(from) && !fflush(to) && !ferror(to))
		copy = mmap(NULL, input->size + 1, PROT_READ, MAP_PRIVATE, fileno(to), 0);
	if (copy == MAP_FAILED)
		error = explain(why, -EIO, "%s: cannot keep a copy: %s", input->name,
				strerror(errno));
	else
		input->copy = copy;
	if (to)
		fclose(to);
	if (from == stdin)
		input->name = "<stdin>";
	else if (from)
		fclose(from);
	return error;
}

static int reopen(const struct input *input, unsigned int flags, struct source **source, char *why)
{
	if (input->copy)
		return source_open_memory(input->name, input->copy, input->size, flags, source,
					  why);
	return source_open(input->name, flags, source, why);
}

int input_open(struct input *input, const char *name, char *why)
{
	struct source *source;
	struct stat file;
	int error = 0;

	*input = (struct input){ name };
	if (!strcmp(name, "-") ||
	    (!is_generated(name) && !stat(name, &file) && S_ISFIFO(file.st_mode)))
		error = copy_pipe(input, why);
	error = error ?: reopen(input, SOURCE_QUIET, &source, why);
	if (error)
		return error;
	input->objects = source_info(source)->objects;
	source_close(source);
	return 0;
}

void input_close(struct input *input)
{
	if (input->copy)
		munmap(input->copy, input->size + 1);
}

/* The table counts the rejections; one of each row says what they are about. */
static int watch(const struct outcome *outcome, void *arg)
{
	struct trial *trial = arg;

	if (!trial->reported &&
	    (outcome->result.status > ALLOCLAB_NO_MEMORY || outcome->fault_count)) {
		trial->reported = outcome_report(trial->source, outcome, stderr);
		fprintf(stderr, "  (the first fault on %s)\n", trial->spec);
	}
	return trial->locality ? locality_watch(outcome, trial->locality) : 0;
}

static void set_count(json_t *row, const char *key, u64 count)
{
	json_object_set_new(row, key, json_integer(count));
}

static json_t *make_row(const struct trial *trial, const struct figures *figures,
			const struct locality_totals *cache)
{
	const struct source_info *input = source_info(trial->source);
	json_t *row = figures_json(figures, input->name);

	set_count(row, "failures",
		  figures->totals.failed + figures->totals.rejected +
			  (figures->broken && !figures->totals.rejected));
	set_count(row, "time_ns", figures->totals.ns);
	if (input->objects && !figures->arena.collected) {
		json_object_set_new(row, "explicit_free", json_true());
		set_count(row, "freed_objects", figures->stats.frees);
	}
	if (trial->locality) {
		set_count(row, "cache_accesses", cache->accesses);
		set_count(row, "cache_misses", cache->misses);
		json_object_set_new(row, "cache_miss_rate", json_real(cache->miss_rate));
	}
	return row;
}

static int measure(struct trial *trial, struct alloclab *lab, json_t *rows, char *why)
{
	char *label = xasprintf("%s on %s", trial->spec, source_info(trial->source)->name);
	struct replay_options options = { .watch = watch,
					  .arg = trial,
					  .single =
						  trial->locality && alloclab_info(lab)->collected,
					  .notable = !trial->locality,
					  .progress = label };
	struct replay *replay = replay_new(lab, trial->source, &options);
	struct locality_totals cache = { 0 };
	struct figures figures = { 0 };
	int error = replay_run(replay, why);

	if (!error && trial->locality)
		error = locality_finish(trial->locality, &cache, why);
	error = error ?: figures_gather(&figures, lab, trial->source, replay, NULL, why);
	if (!error)
		json_array_append_new(rows, make_row(trial, &figures, &cache));
	replay_free(replay);
	free(label);
	return error ?: figures_show_fault(&figures);
}

int trial_run(struct input *input, struct alloclab *lab, const struct cache_config *cache,
	      json_t *rows, char *why)
{
	const struct alloclab_info *arena = alloclab_info(lab);
	unsigned int flags =
		(arena->collected ? 0 : SOURCE_MANUAL) | (input->noted ? SOURCE_QUIET : 0);
	struct trial trial = { .spec = arena->spec };
	int result = reopen(input, flags, &trial.source, why);

	input->noted = true;
	result = result ?: source_suits(trial.source, arena->collected, why);
	if (!result && cache)
		trial.locality = locality_new(lab, cache, !source_info(trial.source)->script);
	result = result ?: measure(&trial, lab, rows, why);
	if (trial.locality)
		locality_free(trial.locality);
	source_close(trial.source);
	return result;
}
