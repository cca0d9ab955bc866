# SPDX-License-Identifier: GPL-2.0
# `make install` and `make deb`. Neither builds or loads a module: guests get theirs on first use.
#
# $(PREFIX)/share/alloclab has a checkout's layout, which is what util/paths.c expects. Its `build`
# is a link to $(PREFIX)/lib/alloclab, where the files that depend on the architecture belong.

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib

# Quoted where they are used, and never targets, since they may hold spaces.
to = "$(DESTDIR)$(PREFIX)"
to_lib = "$(DESTDIR)$(LIBDIR)"
PUBLIC_HEADERS = $(sort $(filter %.h, \
	$(shell $(CC) $(INCLUDES) -MM $(wildcard userspace/lib/alloclab*.h))))

.PHONY: install install-program install-library uninstall deb
install: install-program $(if $(GUESTS),install-library)

install-program: $(PROGRAM) $$(HELPERS)
	$(Q)rm -rf $(to)/share/alloclab $(to)/lib/alloclab
	$(Q)install -d $(addprefix $(to)/,bin lib/alloclab share/alloclab share/man/man1 \
		share/bash-completion/completions)
	$(Q)install $(PROGRAM) $(to)/bin
	$(Q)userspace/packaging/sources | tar -cf - -T - | tar -xof - -C $(to)/share/alloclab
	$(Q)$(if $(HELPERS),tar -cf - -C $(BUILD) $(HELPERS:$(BUILD)/%=%) | tar -xof - -C $(to)/lib/alloclab)
	$(Q)ln -s ../../lib/alloclab $(to)/share/alloclab/build
	$(Q)ln -s ../../bin/alloclab $(to)/lib/alloclab/alloclab
	$(Q)userspace/packaging/manual $(PROGRAM) >$(to)/share/man/man1/alloclab.1
	$(Q)install -m 644 userspace/packaging/completion.bash \
		$(to)/share/bash-completion/completions/alloclab
	$(Q)chmod -R a+rX,go-w $(to)/share/alloclab $(to)/lib/alloclab $(to)/share/man/man1/alloclab.1

install-library: install-program library
	$(Q)install -d $(to_lib)/pkgconfig
	$(Q)install -m 644 $(STATIC_LIB) $(to_lib)
	$(Q)install -m 644 $(SHARED_LIB) $(to_lib)/$(SONAME)
	$(Q)ln -sf $(SONAME) $(to_lib)/liballoclab.so
	$(Q)ln -sr $(to_lib)/$(SONAME) $(to)/lib/alloclab
	$(Q)for header in $(PUBLIC_HEADERS); do \
		install -Dm 644 $$header $(to)/include/alloclab/$${header#*/} || exit; done
	$(Q)cd $(to)/include/alloclab && ln -sf lib/alloclab*.h .
	$(Q)printf '%s\n' 'Name: alloclab' 'Description: Memory allocators and collectors over arenas' \
		"Version: $$($(PROGRAM) --version | cut -d ' ' -f 2)" \
		'Cflags: -I"$(PREFIX)/include/alloclab"' 'Libs: -L"$(LIBDIR)" -lalloclab' \
		'Libs.private: -pthread' | install -m 644 /dev/stdin $(to_lib)/pkgconfig/alloclab.pc

uninstall:
	$(Q)rm -rf $(addprefix $(to)/,bin/alloclab lib/alloclab include/alloclab share/alloclab \
		share/man/man1/alloclab.1 share/bash-completion/completions/alloclab) \
		$(addprefix $(to_lib)/,liballoclab.a liballoclab.so $(SONAME) pkgconfig/alloclab.pc)

deb:
	@userspace/setup/packages build deb
	@userspace/packaging/make-deb $(BUILD)/deb
