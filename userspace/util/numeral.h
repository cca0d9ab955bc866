/* SPDX-License-Identifier: GPL-2.0 */
/* Numbers for people, by value so that several can go in one printf(): COUNT(1234) is "1,234". */
#ifndef ALLOCLAB_UTIL_NUMERAL_H
#define ALLOCLAB_UTIL_NUMERAL_H

#include "base/env.h"

struct numeral {
	char text[32];
};

struct numeral numeral_count(u64 count);
struct numeral numeral_bytes(u64 bytes);
/* As an option takes it: 64M. */
struct numeral numeral_size(u64 bytes);
struct numeral numeral_time(u64 ns);
#define COUNT(count)  numeral_count(count).text
#define BYTES(bytes)  numeral_bytes(bytes).text
#define SIZE(bytes)   numeral_size(bytes).text
#define TIME(ns)      numeral_time(ns).text
#define PLURAL(count) ((count) == 1 ? "" : "s")

#endif
