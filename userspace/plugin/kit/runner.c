// SPDX-License-Identifier: GPL-2.0
/*
 * The process in which a student's code runs on the host. It is linked with that code, so nothing
 * here is trusted, and nothing here checks or counts: it obeys commands on standard input, and
 * reports each load and store on standard output. It works on its own copy of the heap so that a
 * call takes one round trip, not one for each load.
 */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "alloclab_plugin.h"
#include "wire.h"

/* With so little state of its own, code that goes this long without memory is going nowhere. */
#define SPIN_LIMIT 2000000

/* One variable, so that its name is the only one that a student's statics could share. */
static struct {
	struct area {
		char *bytes;
		u64 size;
	} heap, meta, statics[STATIC_LIMIT + 1];
	u64 spins;
	u32 line;
} alloclab_runner;
#define self alloclab_runner

static void receive(void *bytes, size_t size)
{
	if (fread(bytes, 1, size, stdin) != size)
		_exit(0);
}

static void report(enum wire_report_kind kind, u32 line, u64 offset, u64 value)
{
	fwrite(&(struct wire_report){ kind, line, offset, value }, sizeof(struct wire_report), 1,
	       stdout);
	self.spins = 0;
	self.line = line;
}

/* -fsanitize-coverage=trace-pc calls this at each branch, so a hang is counted and not timed. */
void __sanitizer_cov_trace_pc(void)
{
	if (++self.spins < SPIN_LIMIT)
		return;
	report(REPORT_SPIN, self.line, 0, 0);
	fflush(stdout);
	_exit(1);
}

static u64 *word_at(u64 offset)
{
	const struct area *area = offset < META ? &self.heap : &self.meta;
	u64 at = offset < META ? offset : offset - META;

	return at % 8 || at >= area->size ? NULL : (u64 *)(area->bytes + at);
}

u64 alloclab_load(u64 offset, u32 line)
{
	u64 *word = word_at(offset), value = word ? *word : 0;

	report(REPORT_LOAD, line, offset, value);
	if (!word) {
		fflush(stdout);
		receive(&value, sizeof(value));
	}
	return value;
}

void alloclab_store(u64 offset, u64 value, u32 line)
{
	u64 *word = word_at(offset);

	report(REPORT_STORE, line, offset, value);
	if (word)
		*word = value;
	else
		fflush(stdout);
}

void alloclab_print(const char *format, ...)
{
	va_list arguments;

	/* Once the log is full, a loop that prints should not be slowed by trying. */
	if (ferror(stderr))
		return;
	va_start(arguments, format);
	vfprintf(stderr, format, arguments);
	va_end(arguments);
}

static struct area map_area(u64 size)
{
	char *bytes = mmap(NULL, size + 8, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (bytes == MAP_FAILED) {
		perror("no memory for a copy of the heap");
		_exit(1);
	}
	return (struct area){ bytes, size };
}

static void call(uintptr_t address, const uint64_t *argument)
{
	u64 value = ((u64(*)(u64, u64))address)(argument[0], argument[1]);
	char statics[STATIC_LIMIT] = { 0 }, *at = statics;

	for (const struct area *each = self.statics; each->size; at += each++->size)
		memcpy(at, each->bytes, each->size);
	report(REPORT_RETURN, 0, 0, value);
	fwrite(statics, sizeof(statics), 1, stdout);
	fflush(stdout);
}

static void set_statics(void)
{
	char statics[STATIC_LIMIT], *at = statics;

	receive(statics, sizeof(statics));
	for (const struct area *each = self.statics; each->size; at += each++->size)
		memcpy(each->bytes, at, each->size);
}

int main(void)
{
	static char alloclab_output[1 << 16];
	struct area *unwatched = self.statics;
	struct wire_command command;

	setvbuf(stdout, alloclab_output, _IOFBF, sizeof(alloclab_output));
	for (;;) {
		uintptr_t address;

		receive(&command, sizeof(command));
		address = (uintptr_t)alloclab_load + command.argument[0];
		switch (command.kind) {
		case COMMAND_MAP:
			self.heap = map_area(command.argument[0]);
			self.meta = map_area(command.argument[1]);
			break;
		case COMMAND_WATCH:
			*unwatched++ = (struct area){ (char *)address, command.argument[1] };
			break;
		case COMMAND_SEAL:
			setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 0 });
			setrlimit(RLIMIT_NPROC, &(struct rlimit){ 0 });
			break;
		case COMMAND_WRITE:
			receive(word_at(command.argument[0]), command.argument[1]);
			break;
		case COMMAND_STATICS:
			set_statics();
			break;
		default:
			call(address, command.argument + 1);
		}
	}
}
