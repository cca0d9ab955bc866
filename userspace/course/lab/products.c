// SPDX-License-Identifier: GPL-2.0
/*
 * Building for a guest lab. A product's name says what it is: NAME.ko, NAME.bpf.o, NAME.sh (which
 * is only copied), or else a program. Each has a sandbox of its own, holding its sources and no
 * more.
 */
#include "course/lab/products.h"

#include "base/settings.h"
#include "course/lab/skeleton.h"
#include "plugin/student.h"
#include "util/strings.h"
#include "util/word_list.h"

static int put_student_file(struct product *product, const char *folder, const char *name,
			    char *why)
{
	char *path = xasprintf("%s/%s", folder, name);
	struct content source;
	int error = student_read(path, name, &source, why);

	if (error)
		product->symptom = "unreadable";
	else if (ends_with(name, ".c") &&
		 (error = student_check_includes(&source, name, NULL, why)))
		product->symptom = "foreign-include";
	else
		error = sandbox_put(&product->sandbox, name, &source, why);
	free(source.bytes);
	free(path);
	return error;
}

/* A source from solution/ is the switched form, and is there for another source to include. */
static int put_lab_file(struct product *product, const struct lab *lab, const char *name, char *why)
{
	bool switched = starts_with(name, "solution/");
	char *text = switched ? lab_switched(lab, base_name(name), why) : lab_path(lab, name);
	int error = -EINVAL;

	if (!switched)
		error = sandbox_copy(&product->sandbox, base_name(name), text, why);
	else if (text)
		error = sandbox_put(&product->sandbox, "switched.h",
				    &(struct content){ text, strlen(text) }, why);
	free(text);
	return error;
}

static int gather(struct product *product, const struct lab *lab, const char *folder,
		  words_t *sources, char *why)
{
	json_t *names = json_object_get(json_object_get(lab->data, "builds"), product->name);
	int error = 0;

	for (const char **given = lab->given; !error && *given; given++)
		error = put_lab_file(product, lab, *given, why);
	for (size_t i = 0; !error && i < json_array_size(names); i++) {
		const char *name = json_string_value(json_array_get(names, i)) ?: "";

		if (name[0] == '-') {
			words_add(sources, "%s", name);
			continue;
		}
		error = strchr(name, '/') ? put_lab_file(product, lab, name, why) :
					    put_student_file(product, folder, name, why);
		if (ends_with(name, ".c") && !starts_with(name, "solution/"))
			words_add(sources, "%s", base_name(name));
	}
	return error;
}

/* Compiling for BPF loses the system's folder of asm/ headers, so it is named for both kinds. */
static int make(struct product *product, const struct lab *lab, const words_t *sources, char *why)
{
	const char *name = product->name;
	words_t argv = { 0 };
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
		error = sandbox_kbuild(&product->sandbox, lab->kernel, name, words_of(&argv),
				       &product->messages, why);
	else
		error = sandbox_tool(&product->sandbox, words_of(&argv), &product->messages, why);
	words_free(&argv);
	if (error == -ENOEXEC)
		product->symptom = explain(why, "compile-error", "%s does not build", name);
	if (error == -ETIMEDOUT)
		product->symptom = "timeout";
	return error;
}

int product_build(struct product *product, const struct lab *lab, const char *folder,
		  const char *name, char *why)
{
	words_t sources = { 0 };
	int error;

	*product = (struct product){ .name = name };
	error = sandbox_open(&product->sandbox, true, why) ?:
			gather(product, lab, folder, &sources, why);
	if (!error && !ends_with(name, ".sh"))
		error = make(product, lab, &sources, why);
	words_free(&sources);
	if (!error)
		product->path = xasprintf("%s/%s", product->sandbox.folder, name);
	if (product->symptom) {
		char *messages = xasprintf("%s\n%s", why, product->messages ?: "");

		free(product->messages);
		product->messages = messages;
	}
	return product->symptom ? 0 : error;
}

void product_free(struct product *product)
{
	sandbox_close(&product->sandbox);
	free(product->path);
	free(product->messages);
}
