// SPDX-License-Identifier: GPL-2.0
/* A lab's data files, and what students hand in. Both are read from a scratch folder. */
#include "fuzz.h"
#include "course/grade/copies.h"
#include "course/lab/contents.h"
#include "plugin/sandbox.h"
#include "plugin/student.h"
#include "plugin/symbols.h"

static struct sandbox scratch;

static void remove_scratch(void)
{
	sandbox_close(&scratch);
}

static void put(const char *name, const char *bytes, size_t size)
{
	char why[ALLOCLAB_MESSAGE_MAX], *path __free(free) = NULL;

	if (!scratch.folder) {
		expect(!sandbox_open(&scratch, false, why));
		atexit(remove_scratch);
	}
	/* What the last input had us read may be removed, but not replaced. */
	path = xasprintf("%s/%s", scratch.folder, name);
	unlink(path);
	expect(!sandbox_put(&scratch, name, &(struct content){ (char *)bytes, size }, why));
}

/* The input is these files, with a line of `%%` between them. */
FUZZ_TARGET(lab)
{
	static const char *const files[] = { "lab.json", "hidden/tests.json", "solution/a.c" };
	const char *at = input.bytes, *end = at + input.size;
	char why[ALLOCLAB_MESSAGE_MAX] = "", *skeleton __free(free) = NULL;
	words_t names __free(words) = { 0 };
	struct lab lab;

	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		const char *stop = memmem(at, end - at, "\n%%\n", 4) ?: end;

		put(files[i], at, stop - at);
		at = stop == end ? end : stop + 4;
	}
	if (lab_load(&lab, scratch.folder, why)) {
		expect(*why);
		return;
	}
	skeleton = lab_skeleton(&lab, "a.c", why);
	expect(skeleton || *why);
	lab_list_all(&lab, &names);
	expect(words_have(&names, "lab.json"));
	lab_free(&lab);
}

/* The input is a file's name on one line, and then the file. It is read as an object file too. */
FUZZ_TARGET(submission)
{
	struct lab lab = { .files = (const char *[]){ "a.c", "a_test.c", NULL },
			   .file_count = 2,
			   .given = (const char *[]){ NULL } };
	struct item item = { take_line(&input), S_IFREG };
	struct submission submission = { .items = { &item, 1 } };
	char why[ALLOCLAB_MESSAGE_MAX];
	struct symbols symbols;
	struct handin handin;

	put("handed-in", input.bytes, input.size);
	item.disk = xasprintf("%s/handed-in", scratch.folder);
	expect(name_owner(&lab, item.path) <= strlen(item.path));
	if (*item.path) {
		handin_gather(&handin, &lab, &submission);
		expect(handin.files[0].path || json_object_get(handin.flags, "missing"));
		handin_free(&handin);
	}
	student_check_includes(&(struct content){ (char *)input.bytes, input.size }, "a.c",
			       input.size % 2 ? "a.h" : NULL, why);
	expect(copied_share(input.bytes, input.bytes, input.bytes) == 0);
	if (!symbols_read(&symbols, scratch.folder, "handed-in", why))
		symbols_check(&symbols, "a.c", false, why);
	symbols_free(&symbols);
	free(item.path);
	free(item.disk);
}
