# SPDX-License-Identifier: GPL-2.0
# How the library and the program are compiled. A folder's rules.mk may append to:
#
#   NOT_PROGRAM      sources that the wildcards find, but that are no part of the program
#   GENERATED        files that must exist before the linters can read the sources
#   TIDY_SOURCES     more sources for clang-tidy, and TIDY_FLAGS for them
#   HELPERS          other files that the program needs in $(BUILD); they are installed with it
#   LDLIBS           libraries
#
# GUESTS is empty under `make host`. Flags for one object go in a target-specific CPPFLAGS, and
# $(call objects,SOURCE) names that source's objects in every flavour, for such rules.

GUESTS := $(if $(filter host,$(MAKECMDGOALS)),,yes)
JOBS = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))
PROGRAM := $(BUILD)/alloclab
STATIC_LIB := $(BUILD)/liballoclab.a
SHARED_LIB := $(BUILD)/liballoclab.so
SONAME := liballoclab.so.0

# The core is kernel code too, so it gets the kernel's aliasing rules.
INCLUDES = -Ikmod -Iuserspace -I$(BUILD) -D_GNU_SOURCE $(COMMAND_LIST)
WARNINGS = -Wall -Wextra -Wno-unused-parameter -Wno-missing-field-initializers $(WERROR)
ALL_CFLAGS = -std=gnu11 -pthread -fno-strict-aliasing $(WARNINGS) $(INCLUDES) $(CPPFLAGS) $(CFLAGS)
SANITIZE := -O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
COMPILE = $(CC) $(ALL_CFLAGS) -MMD -MP
LINK = $(CC) -pthread $(CFLAGS) $(LDFLAGS)
LDLIBS += -ljansson -larchive -lz -ledit -lsmartcols -lelf -lseccomp -lm

# V=1 shows whole commands.
Q := $(if $(V),,@)
step = @mkdir -p $(@D) && $(if $(V),:,printf '  %-7s %s\n' $1 $@)

NOT_PROGRAM := userspace/examples/% userspace/course/labs/%
# `make host` links refusals in place of what needs QEMU or libbpf.
NOT_PROGRAM += $(if $(GUESTS),userspace/cli/no_guests.c,$(addprefix userspace/, \
	guest/% measure/counters/% input/record/kernel/% cli/commands/stat.c))
objects = $(foreach flavour,obj pic san,$(1:%.c=$(BUILD)/$(flavour)/%.o))

# $(call sources,FOLDER,...): the C files in those folders under FOLDER.
sources = $(sort $(wildcard $(2:%=$1/%/*.c)))
LIB_SOURCES := $(call sources,kmod,base format core core/*) $(call sources,userspace,lib)
PROGRAM_SOURCES = $(filter-out $(LIB_SOURCES) $(NOT_PROGRAM) %.bpf.c, \
	$(call sources,userspace,* */* input/record/kernel))
# The allocators are written as small steps, which the compiler is left to join. It is kept from
# vector registers, as in the kernel: with them, reading back a struct that was just filled stalls.
$(call objects,$(LIB_SOURCES)): CPPFLAGS += -fno-tree-slp-vectorize -finline-limit=600
COMMANDS = $(basename $(notdir $(filter userspace/cli/commands/%,$(PROGRAM_SOURCES))))
COMMAND_LIST = -D'COMMANDS=$(foreach name,$(COMMANDS),COMMAND($(name)))'

# The lists above are complete only once every rules.mk is read; hence the $$ below.
.SECONDEXPANSION:
.DELETE_ON_ERROR:
.SUFFIXES:

$(BUILD)/obj/%.o: %.c
	$(call step,CC)
	$(Q)$(COMPILE) -c $< -o $@

$(BUILD)/pic/%.o: %.c
	$(call step,CC)
	$(Q)$(COMPILE) -fPIC -fno-semantic-interposition -c $< -o $@

$(BUILD)/san/%.o: %.c
	$(call step,CC)
	$(Q)$(COMPILE) $(SANITIZE) -c $< -o $@

# Rewritten only when a source comes or goes, so that just then everything is linked again.
$(BUILD)/sources: FORCE
	@mkdir -p $(@D)
	@list='$(LIB_SOURCES) $(PROGRAM_SOURCES)'; \
		echo "$$list" | cmp -s - $@ || echo "$$list" >$@
FORCE:

$(call objects,userspace/cli/main.c): $(BUILD)/sources

$(STATIC_LIB): $$(patsubst %.c,$(BUILD)/obj/%.o,$$(LIB_SOURCES)) $(BUILD)/sources
	$(call step,AR)
	$(Q)rm -f $@ && $(AR) qcs $@ $(filter %.o,$^)

$(SHARED_LIB): $$(patsubst %.c,$(BUILD)/pic/%.o,$$(LIB_SOURCES)) $(BUILD)/sources
	$(call step,LINK)
	$(Q)echo '{ global: alloclab_*; local: *; };' >$(BUILD)/exports.map
	$(Q)$(LINK) -shared -Wl,-soname,$(SONAME),--version-script,$(BUILD)/exports.map,-z,defs \
		$(filter %.o,$^) -o $@
	$(Q)ln -sf $(@F) $(BUILD)/$(SONAME)

$(PROGRAM): $$(patsubst %.c,$(BUILD)/obj/%.o,$$(PROGRAM_SOURCES)) $(STATIC_LIB)
	$(call step,LINK)
	$(Q)$(LINK) $(filter %.o,$^) $(STATIC_LIB) $(LDLIBS) -o $@
