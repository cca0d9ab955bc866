// SPDX-License-Identifier: GPL-2.0
/* Runs each target on every file of its corpus, as a test that needs no libFuzzer. */
#include <glob.h>

#include "fuzz.h"
#include "plugin/student.h"

int main(void)
{
	int tests = 0;

	setvbuf(stdout, NULL, _IOLBF, 0);
	for (const struct fuzz_target *target = fuzz_targets; target; target = target->next) {
		char *pattern __free(free) = xasprintf("tests/fuzz/corpus/%s/*", target->name);
		char why[ALLOCLAB_MESSAGE_MAX];
		glob_t files;

		expect(!glob(pattern, 0, NULL, &files));
		for (size_t i = 0; i < files.gl_pathc; i++) {
			struct content input;

			printf("# %s\n", files.gl_pathv[i]);
			expect(!read_whole(files.gl_pathv[i], SOURCE_LIMIT, &input, why));
			fuzz_one(target, input.bytes, input.size);
			free(input.bytes);
		}
		printf("ok %d - the %s target survives its corpus\n", ++tests, target->name);
		globfree(&files);
	}
	printf("1..%d\n", tests);
	return 0;
}
