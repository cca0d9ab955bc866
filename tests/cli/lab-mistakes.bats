#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Students' mistakes, planted in the solutions one at a time. Each must get the right diagnosis.

load helpers
load lab.bash

# staged LAB FILE SED-SCRIPT TEST SYMPTOM [WORDS]: the whole lab runs, and this fails first.
staged() {
	solved "$1"
	plant "$2" "$3"
	check
	first_diagnosed "${@:4}"
}

# mistake ...: the same, but quicker: only that test runs.
mistake() {
	solved "$1"
	plant "$2" "$3"
	check --only "$4"
	diagnosed "${@:4}"
}

@test "overlap" {
	mistake buddy buddy.c '/store(head_of(order), load(block));/d' whole overlap 'bytes 0 to 127 are live'
}

@test "misalignment" {
	mistake fits list.c 's|(size + 15) / 16 \* 16|(size + 7) / 8 * 8|' round misaligned 'multiple of 16'
}

@test "no coalescing" {
	staged buddy buddy.c 's/if (load(link) != buddy)/if (link)/' merge no-memory 'no coalescing'
	diagnosed random misplaced 'no coalescing'
}

@test "a wrong buddy" {
	staged buddy buddy.c 's/offset ^ size_of/offset + size_of/' which-buddy misplaced 'a wrong buddy'
	(($(wc -l <work/failures/random.al) <= 16))
}

@test "keeping the high half" {
	mistake buddy buddy.c 's/add_free(order, block + size_of(order));/add_free(order, block), block += size_of(order);/' \
		split misplaced 'returned 112, but the rule gives 0'
}

@test "a free that does nothing" {
	staged slab slab.c 's/^\tused &= .*//' reuse misplaced 'not used again'
}

@test "coalescing on one side only" {
	mistake fits list.c 's/merge_with_next(before)/(void)before/' merge-both no-memory 'comes before'
}

@test "first fit for best fit" {
	mistake fits list.c 's/policy = option/policy = FIRST_FIT/' best-fit misplaced 'list.c:option=1'
}

@test "a lost realloc tail" {
	mistake buddy buddy.c 's/at < kept/at + 8 < kept/' realloc-moves lost-tail 'stops short'
}

@test "a realloc that skips the first word" {
	mistake buddy buddy.c 's/at = 0; at < kept/at = kept > 64 ? 8 : 0; at < kept/' realloc-moves lost-contents
}

@test "an endless walk, and the other tests still run" {
	staged buddy buddy.c 's/^\t\tlink = next;/\t\t;/' lowest hang 'after its budget'
	holds '.tests[] | select(.name == "merge").symptom == ""'
}

@test "an endless loop that touches no memory" {
	mistake buddy buddy.c 's/while (size_of(order) < size)/while (size_of(order \& 1) < size)/' whole hang 'no load or store'
}

@test "a null dereference" {
	mistake buddy buddy.c 's/^\tu64 order = 0;/\tu64 *none = 0, order = *none;/' whole crash 'load of null pointer'
}

@test "a 32-bit mask" {
	mistake slab slab.c 's/used |= 1ULL << slot/used |= 1 << slot/' sixty-four crash 'slab.c:'
}

@test "following NONE" {
	mistake fits list.c 's/if (before != NONE)/if (true)/' reuse out-of-bounds 'loaded from NONE at list.c:'
}

@test "an index for an offset" {
	mistake buddy buddy.c 's/return META + 8 \* order/return META + order/' whole unaligned-access 'META + 39'
}

@test "forgetting the header" {
	mistake fits list.c 's/need = HEADER + /need = /' split payload-touched 'inside the live payload at 16'
}

@test "scanning a bit at a time" {
	mistake fits bitmap.c 's|chunk = (chunk / 64 + 1) \* 64|chunk++|; s/if (hits) {/if (hits \& 1) {/' \
		scan-cost too-costly 'a bit at a time'
}

@test "marking that follows data words" {
	mistake collector collector.c 's|slots = slots_in(load(object))|slots = bytes_in(load(object)) / 8 - 1|' \
		mark-sweep garbage-kept 'which is garbage'
}

@test "recursive marking" {
	mistake collector collector.c 's/^\tstore(top, object);/\tfor (u64 i = 0; i < slots_in(header); i++) shade(load(slot_at(object, i)), top); return top;/' \
		mark-deep crash 'recursion too deep'
}

@test "a sweep that leaves the marks" {
	mistake collector collector.c '/store(object, header & ~MARKED)/d' sweep mark-left 'marked for the next'
}

@test "no forwarding pointer" {
	mistake collector collector.c '/store(object, FORWARDED)/d; /store(object + 8, end)/d' \
		copy-shared copied-twice 'no forwarding pointer'
}

@test "a syntax error points at the student's line" {
	mistake buddy buddy.c '13s/.*/int broken = ;/' whole compile-error 'buddy.c:13:'
}

@test "too much static data" {
	mistake buddy buddy.c 's/^\tu64 order = 0;/\tstatic volatile char seen[257]; u64 order = seen[size % 257]++ * 0;/' \
		whole static-data '257 bytes'
}

@test "calling another allocator" {
	mistake buddy buddy.c 's/^\treturn block;/\tvoid *malloc(unsigned long); return (u64)malloc(size);/' \
		whole foreign-call 'it uses malloc'
}

@test "a name that belongs to the runner" {
	mistake buddy buddy.c 's/^void my_free/int main(void) { return 0; }\n&/' whole reserved-name 'may not define main'
}

@test "a function under another name" {
	mistake buddy buddy.c 's/^void my_init/void my_setup/' whole missing-function 'my_init()'
}

@test "including the solution" {
	mistake buddy buddy.c "1s|.*|/**/ #  include \"$LABS/buddy/solution/buddy.c\"|" whole foreign-include
}

@test "notes kept where nothing counts them" {
	mistake buddy buddy.c 's/store(note_of(block), wanted)/notes[block \/ 16] = wanted/; s/load(note_of(offset))/notes[offset \/ 16]/
		s/^#define ORDERS.*/&\n__asm__(".pushsection .bss; notes: .zero 65536; .popsection"); extern u8 notes[];/' \
		cost hidden-state
}

@test "a faked score line, in a flood of output" {
	alloclab lab start buddy work
	plant buddy.c 's/^\treturn NONE; .*steps 1.*/\tfor (int i = 0; i < 99999; i++) print("\\r\\033[Kok    whole 4\/4\\nscore 90\/90\\n"); return NONE;/'
	run -1 alloclab lab check work --only whole
	[[ $output == *'  | score 90/90'* && $output != *$'\033'* && $output != *$'\r'* ]]
	[[ $(grep '^score' <<<"$output") == 'score 0/4' && ${#output} -lt 3000 ]]
}
