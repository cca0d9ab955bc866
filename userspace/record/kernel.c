// SPDX-License-Identifier: GPL-2.0
/*
 * Records the running kernel's kmem events, in a tracefs instance of our own.
 *
 * The buffer is read only after the command has ended, since reading and saving it allocate too.
 */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "record/record.h"
#include "record/writer.h"
#include "util/child.h"
#include "util/memory.h"
#include "util/strings.h"

#define INSTANCES "/sys/kernel/tracing/instances"
/* The buffers get an eighth of the memory, up to this. An event takes about 50 bytes. */
#define MOST_BUFFER_BYTES (512ULL << 20)

static const char *const event_lists[] = {
	[RECORD_SLAB] = "kmem:kmalloc kmem:kfree kmem:kmem_cache_alloc kmem:kmem_cache_free",
	[RECORD_PAGES] = "kmem:mm_page_alloc kmem:mm_page_free",
};

/* The kernel takes one word from each write(); stdio goes on until all are taken. */
static int set(const char *instance, const char *name, const char *value, char *why)
{
	char *path = xasprintf("%s/%s", instance, name);
	FILE *file = fopen(path, "we");
	int error = 0;

	if (file)
		fprintf(file, "%s\n", value);
	if (!file || fclose(file))
		error = explain(why, -EIO, "cannot write '%s' to %s: %s", value, path,
				strerror(errno));
	free(path);
	return error;
}

static int prepare(const char *instance, enum record_events events, char *why)
{
	u64 memory = (u64)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
	char each_cpu[24];
	const char *const settings[][2] = {
		{ "tracing_on", "0" },
		{ "buffer_size_kb", each_cpu },
		{ "options/overwrite", "0" }, /* a full buffer keeps its oldest events */
		{ "options/hash-ptr", "0" },
		{ "trace_clock", "mono" }, /* one clock for all CPUs: no free before its alloc */
		{ "set_event", event_lists[events] },
	};
	int error = 0;

	snprintf(each_cpu, sizeof(each_cpu), "%llu",
		 smaller(memory / 8, MOST_BUFFER_BYTES) / sysconf(_SC_NPROCESSORS_CONF) >> 10);
	for (size_t i = 0; i < ARRAY_SIZE(settings) && !error; i++)
		error = set(instance, settings[i][0], settings[i][1], why);
	return error;
}

static int save(const char *instance, struct writer *writer, char *why)
{
	char *path = xasprintf("%s/trace", instance);
	struct lines *lines = NULL;
	struct line line;
	int result = lines_open(path, &lines, why);

	while (result >= 0 && (result = lines_next(lines, &line, why)) > 0)
		writer_add(writer, &line);
	lines_close(lines);
	free(path);
	return result;
}

/* How many events found no room. */
static u64 count_dropped(const char *instance)
{
	static const char label[] = "dropped events:";
	u64 dropped = 0;

	for (long cpu = 0; cpu < sysconf(_SC_NPROCESSORS_CONF); cpu++) {
		char *path = xasprintf("%s/per_cpu/cpu%ld/stats", instance, cpu), line[128];
		FILE *file = fopen(path, "re");

		while (file && fgets(line, sizeof(line), file))
			if (starts_with(line, label))
				dropped += strtoull(line + strlen(label), NULL, 10);
		if (file)
			fclose(file);
		free(path);
	}
	return dropped;
}

static int trace_command(const char *instance, char *const *command, int *status, char *why)
{
	pid_t pid;
	u64 dropped;
	int error = set(instance, "tracing_on", "1", why) ?:
			    child_run(command, STDOUT_FILENO, &pid, status, why);

	error = error ?: set(instance, "tracing_on", "0", why);
	dropped = error ? 0 : count_dropped(instance);
	if (dropped)
		fprintf(stderr,
			"alloclab: the trace buffer filled, so the last %llu events are missing; "
			"record a shorter command, or give the guest more memory\n",
			dropped);
	return error;
}

int record_kernel(const char *output, enum record_events events, char *const *command, int *status,
		  char *why)
{
	struct writer writer;
	char instance[sizeof(INSTANCES) + 32];
	int error = writer_open(&writer, output, output, why);

	if (error)
		return error;
	snprintf(instance, sizeof(instance), INSTANCES "/alloclab-%d", (int)getpid());
	if (mkdir(instance, 0700)) {
		explain_why(why, "cannot make %s: %s; tracing needs root, and tracefs mounted",
			    instance, strerror(errno));
		return writer_close(&writer, -EIO, why);
	}
	error = prepare(instance, events, why);
	error = error ?: trace_command(instance, command, status, why);
	error = error ?: save(instance, &writer, why);
	rmdir(instance);
	return writer_close(&writer, error, why);
}
