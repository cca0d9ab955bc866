// SPDX-License-Identifier: GPL-2.0
/* The line reader, and the hexadecimal reader that leans on its margins. */
#include "../common/test.h"
#include "input/digits.h"
#include "input/lines.h"

/* Each line as "NUMBER:TEXT ", with a ~ before the space if it is cut; then any error. */
static void expect_lines(const char *bytes, size_t size, const char *expected)
{
	char buffer[ALLOCLAB_MESSAGE_MAX];
	struct text text = text_in(buffer, sizeof(buffer));
	struct lines *lines = NULL;
	struct line line;
	int got = lines_open_memory("f", bytes, size, &lines, why);

	while (got >= 0 && (got = lines_next(lines, &line, why)) > 0) {
		assert_int_equal(line.length, strlen(line.text));
		text_add(&text, "%llu:%.8s%s ", line.number, line.text, line.cut ? "~" : "");
	}
	if (got < 0)
		text_add(&text, "%s", why);
	assert_string_equal(buffer, expected);
	lines_close(lines);
}

#define EXPECT(literal, expected) expect_lines(literal, sizeof(literal) - 1, expected)

TEST(line_ends_and_blanks_are_dropped)
{
	EXPECT("", "");
	EXPECT("\n\n", "");
	EXPECT("a\nb\n", "1:a 2:b ");
	EXPECT("\xef\xbb\xbfx \t\r\n\r\n y\r\n", "1:x 3: y ");
	EXPECT("a\rb\r", "1:a 2:b ");
}

TEST(lines_beside_a_hole_or_the_end_are_cut)
{
	EXPECT("a\nb", "1:a 2:b~ ");
	EXPECT("a\n\0\0\0b\nc\n\0\0", "1:a 2:b~ 3:c ");
	EXPECT("a\0\0\nb\n", "1:a~ 3:b ");
}

TEST(utf16_is_refused_with_or_without_its_mark)
{
	static const char refusal[] = "f: this is UTF-16 text; save it as UTF-8";

	EXPECT("\xff\xfex\0\n\0", refusal);
	EXPECT("\xfe\xff\0x\0\n", refusal);
	EXPECT("x\0y\0\n\0", refusal);
	EXPECT("\0x\0y\0\n", refusal);
}

TEST(a_hole_may_be_longer_than_a_line_may)
{
	size_t size = 5 * LINE_LIMIT;
	char *bytes __free(free) = xcalloc(1, size + 1);

	sprintf(bytes, "a\n");
	sprintf(bytes + size - 4, "b\nc\n");
	expect_lines(bytes, size, "1:a 2:b~ 3:c ");
	memset(bytes + 2, 'x', LINE_LIMIT);
	bytes[2 + LINE_LIMIT] = '\n';
	expect_lines(bytes, 3 + LINE_LIMIT, "1:a 2:xxxxxxxx ");
	bytes[2 + LINE_LIMIT] = 'x';
	expect_lines(bytes, size, "1:a f:2: the line is longer than 65536 bytes");
}

TEST(no_line_is_lost_between_blocks)
{
	struct content file;
	struct lines *lines;
	struct line line;
	size_t count = 0;
	FILE *out = content_stream(&file);

	for (int i = 1; i <= 100000; i++)
		fprintf(out, "%d\r\n", i);
	fclose(out);
	assert_ok(lines_open_memory("f", file.bytes, file.size, &lines, why));
	while (lines_next(lines, &line, why) > 0) {
		assert_int_equal(strtol(line.text, NULL, 10), ++count);
		assert_int_equal(line.number, count);
		assert_false(line.cut);
	}
	assert_int_equal(count, 100000);
	lines_close(lines);
	free(file.bytes);
}

TEST(hex_before_agrees_with_strtoull)
{
	static const char digits[] = "0123456789abcdefABCDEF";
	u64 random = 1, value;

	for (int round = 0; round < 100000; round++) {
		unsigned int count = 0;
		char text[17] = "";

		for (int i = 0; i < 16; i++)
			text[i] = random_below(&random, 8) ? digits[random_below(&random, 22)] :
							     (char)random_next(&random);
		while (count < 16 && isxdigit((u8)text[15 - count]))
			count++;
		assert_int_equal(hex_before(text + 16, &value), count);
		assert_int_equal(value, strtoull(text + 16 - count, NULL, 16));
	}
}
