# SPDX-License-Identifier: GPL-2.0
# The page's files as a table of C strings.

GENERATED += $(BUILD)/page_files.h
PAGE_FILES := $(sort $(wildcard userspace/view/web/page/*))

$(BUILD)/page_files.h: $(PAGE_FILES) userspace/view/web/page
	$(call step,EMBED)
	$(Q)for file in $(PAGE_FILES); do \
		printf '{ "%s",\n' "$${file##*/}"; \
		sed 's/[\\"?]/\\&/g; s/.*/"&\\n"/' "$$file" || exit; \
		echo '},'; \
	done >$@

$(call objects,userspace/view/web/html.c): $(BUILD)/page_files.h
