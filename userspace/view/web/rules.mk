# SPDX-License-Identifier: GPL-2.0
# The page's files as a table of C strings, without their indentation, which every report would
# carry. One of them, enums.js, is made from the C headers.

LDLIBS += -lresolv # for b64_ntop()
GENERATED += $(BUILD)/page_files.h
PAGE_FILES := $(sort $(wildcard userspace/view/web/page/*)) $(BUILD)/page/enums.js

lint-eslint: $(BUILD)/page/enums.js
$(BUILD)/page/enums.js: userspace/view/web/enums.awk kmod/uapi/alloclab.h userspace/view/text/messages.h
	$(call step,ENUMS)
	$(Q)awk -f $^ >$@

$(BUILD)/page_files.h: $(PAGE_FILES) userspace/view/web/page
	$(call step,EMBED)
	$(Q)for file in $(PAGE_FILES); do \
		printf '{ "%s",\n' "$${file##*/}"; \
		sed 's/^\t*//; s/[\\"?]/\\&/g; s/.*/"&\\n"/' "$$file" || exit; \
		echo '},'; \
	done >$@

$(call objects,userspace/view/web/html.c): $(BUILD)/page_files.h
