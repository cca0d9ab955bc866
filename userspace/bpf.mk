# SPDX-License-Identifier: GPL-2.0
# Each NAME.bpf.c becomes a skeleton for NAME.c: a header with its programs and the code to load them.

CLANG ?= clang
BPFTOOL ?= $(shell PATH="$$PATH:/usr/sbin" command -v bpftool || echo bpftool)
# A target with no <asm/types.h> of its own, such as bpf, borrows this machine's.
ASM_HEADERS = -idirafter /usr/include/$$(uname -m)-linux-gnu
BPF_SOURCES := $(wildcard userspace/measure/counters/*.bpf.c userspace/input/record/kernel/*.bpf.c)
BPF_NAMES := $(notdir $(BPF_SOURCES:.bpf.c=))
vpath %.bpf.c $(dir $(BPF_SOURCES))

ifdef GUESTS
LDLIBS += -lbpf
GENERATED += $(BPF_NAMES:%=$(BUILD)/%.skel.h)
$(foreach stem,$(BPF_SOURCES:.bpf.c=),$(eval $(call objects,$(stem).c): $(BUILD)/$(notdir $(stem)).skel.h))
endif

$(BPF_NAMES:%=$(BUILD)/bpf/%.o): $(BUILD)/bpf/%.o: %.bpf.c
	$(call step,BPF)
	$(Q)$(CLANG) -target bpf -O2 -g -Wall $(WERROR) -Ikmod -Iuserspace $(ASM_HEADERS) \
		-MMD -MP -c $< -o $@

# Linking drops the DWARF, and keeps the BTF that describes the maps.
$(BUILD)/%.skel.h: $(BUILD)/bpf/%.o
	$(call step,SKEL)
	$(Q)$(BPFTOOL) gen object $(BUILD)/bpf/$*.linked.o $<
	$(Q)$(BPFTOOL) gen skeleton $(BUILD)/bpf/$*.linked.o name $*_bpf >$@
