// SPDX-License-Identifier: GPL-2.0
/*
 * Building for a guest lab. A target's name says what it is: NAME.ko, NAME.bpf.o, NAME.sh (which
 * is only copied), or else a program. Each is built in a sandbox that holds only its sources.
 */
#include "course/check/target.h"

#include "base/settings.h"
#include "plugin/student.h"
#include "util/strings.h"

static int put_student_file(struct target *target, const char *folder, const char *name, char *why)
{
	char *path __free(free) = xasprintf("%s/%s", folder, name);
	struct content source __free(content) = { 0 };
	int error = student_read(path, name, &source, why);

	if (error)
		target->symptom = SYMPTOM_UNREADABLE;
	else if (ends_with(name, ".c") &&
		 (error = student_check_includes(&source, name, NULL, why)))
		target->symptom = SYMPTOM_FOREIGN_INCLUDE;
	else
		error = sandbox_put(&target->sandbox, name, &source, why);
	return error;
}

/* A source from solution/ is the switched form, and is there for another source to include. */
static int put_lab_file(struct target *target, const struct lab *lab, const char *name, char *why)
{
	char *path __free(free) = lab_path(lab, name), *text __free(free) = NULL;

	if (!starts_with(name, "solution/"))
		return sandbox_copy(&target->sandbox, base_name(name), path, why);
	text = lab_switched(lab, base_name(name), why);
	if (!text)
		return -EINVAL;
	return sandbox_put(&target->sandbox, "switched.h", &(struct content){ text, strlen(text) },
			   why);
}

static int copy_sources(struct target *target, const struct lab *lab, const char *folder,
			words_t *sources, char *why)
{
	json_t *names = json_object_get(json_object_get(lab->data, "builds"), target->name);
	int error = 0;

	for (const char **given = lab->given; !error && *given; given++)
		error = put_lab_file(target, lab, *given, why);
	for (size_t i = 0; !error && i < json_array_size(names); i++) {
		const char *name = json_string_value(json_array_get(names, i)) ?: "";

		if (name[0] == '-') {
			words_add(sources, "%s", name);
			continue;
		}
		error = strchr(name, '/') ? put_lab_file(target, lab, name, why) :
					    put_student_file(target, folder, name, why);
		if (ends_with(name, ".c") && !starts_with(name, "solution/"))
			words_add(sources, "%s", base_name(name));
	}
	return error;
}

/* For BPF, clang does not search the system's asm/ headers, so both machines' folders are named. */
static int compile(struct target *target, const struct lab *lab, const words_t *sources, char *why)
{
	const char *name = target->name;
	words_t argv __free(words) = { 0 };
	int error;

	if (ends_with(name, ".ko"))
		words_extend(&argv, CHOICES("-I.", "-Wno-unused-function"));
	else if (ends_with(name, ".bpf.o"))
		words_extend(&argv, CHOICES("clang", "-target", "bpf", "-O2", "-g", "-Wall", "-c",
					    "-o", name, "-I/usr/include/x86_64-linux-gnu",
					    "-I/usr/include/aarch64-linux-gnu"));
	else
		words_extend(&argv, CHOICES("cc", "-std=gnu11", "-O1", "-Wall",
					    "-Wno-unused-function", SAME_ERRORS, "-o", name));
	words_extend(&argv, words_of(sources));
	if (ends_with(name, ".ko"))
		error = sandbox_kbuild(&target->sandbox, lab->kernel, name, words_of(&argv),
				       &target->messages, why);
	else
		error = sandbox_tool(&target->sandbox, words_of(&argv), &target->messages, why);
	if (error == -ENOEXEC)
		target->symptom = explain(why, SYMPTOM_COMPILE_ERROR, "%s does not build", name);
	if (error == -ETIMEDOUT)
		target->symptom = SYMPTOM_TIMEOUT;
	return error;
}

int target_build(struct target *target, const struct lab *lab, const char *folder, const char *name,
		 char *why)
{
	words_t sources __free(words) = { 0 };
	int error;

	*target = (struct target){ .name = name };
	error = sandbox_open(&target->sandbox, true, why);
	error = error ?: copy_sources(target, lab, folder, &sources, why);
	if (!error && !ends_with(name, ".sh"))
		error = compile(target, lab, &sources, why);
	if (target->symptom) {
		char *printed __free(free) = target->messages;

		target->messages = xasprintf("%s\n%s", why, printed ?: "");
	}
	return target->symptom ? 0 : error;
}

void target_free(struct target *target)
{
	sandbox_close(&target->sandbox);
	free(target->messages);
}
