# SPDX-License-Identifier: GPL-2.0
# The report and the shell; and the page's files as a table of C strings.

EXTRA_SOURCES += $(wildcard userspace/view/report/*.c userspace/view/shell/*.c)
GENERATED += $(BUILD)/page_files.h
PAGE_FILES := $(sort $(wildcard userspace/view/page/*))

$(BUILD)/page_files.h: $(PAGE_FILES) userspace/view/page
	$(call step,EMBED)
	$(Q)for file in $(PAGE_FILES); do \
		printf '{ "%s",\n' "$${file##*/}"; \
		sed 's/[\\"?]/\\&/g; s/.*/"&\\n"/' "$$file" || exit; \
		echo '},'; \
	done >$@

$(call objects,userspace/view/report/html.c): $(BUILD)/page_files.h
