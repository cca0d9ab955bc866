/* SPDX-License-Identifier: GPL-2.0 */
/* Questions about strings, and making a stranger's string safe to pass on. */
#ifndef ALLOCLAB_UTIL_STRINGS_H
#define ALLOCLAB_UTIL_STRINGS_H

#include <jansson.h>
#include <stdbool.h>

bool starts_with(const char *text, const char *prefix);
bool ends_with(const char *text, const char *suffix);
/* What follows the last slash. */
const char *base_name(const char *path);

/* Turns control codes into '?', so that the text cannot drive a terminal. */
void make_printable(char *text);
/* A JSON string, even from bytes that are not UTF-8. */
json_t *json_from_bytes(const char *bytes);

#endif
