#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# alloclab run on scripts: results, messages and exit statuses.
# shellcheck disable=SC2154

load helpers

# script STATUS 'LINE;LINE' ARGUMENT...: runs it as s.al.
script() {
	printf '%s\n' "${2//;/$'\n'}" >s.al
	run "-$1" --separate-stderr alloclab run s.al "${@:3}"
}

@test "--json has the figures, and --steps each request and the free list" {
	script 0 'alloc a 20;let c a;show;alloc b 100;free c;alloc z 2K' -a buddy --size 1K --steps --json
	[ "$(json '[.allocator, .size, .allocs, .frees, .failed, .live_blocks, .peak_live_bytes]')" = \
		'["buddy",1024,2,1,1,1,120]' ]
	[ "$(json '.internal_fragmentation')" = 0.25 ]
	[ "$(json '[.steps[] | [.line, .status, .offset, .size]]')" = \
		'[[1,"ok",0,32],[4,"ok",128,128],[5,"ok",0,32],[6,"no-memory",null,0]]' ]
	[ "$(json .free_list)" = '[[0,128],[256,256],[512,512]]' ]
}

@test "an empty script has no steps" {
	script 0 '# nothing' --steps --json
	[ "$(json '[.allocator, .size, .utilisation, .steps]')" = '["slab",67108864,0,[]]' ]
	[ "$stderr" = 's.al: there are no requests in it' ]
}

@test "a stale name is caught even when its offset serves another block" {
	script 1 'alloc a 16;let c a;free a;alloc b 16;free c;read a 0 8;free b' --steps --json
	[ "$(json '[.steps[].status]')" = '["ok","ok","ok","double-free","use-after-free","ok"]' ]
	[ "${stderr_lines[0]}" = \
		's.al:5: free c: double-free: the block at 0 was allocated at s.al:1 and freed at s.al:3' ]
}

@test "the name of a failed allocation may be freed any number of times" {
	script 0 'alloc a 1G;free a;free a;realloc a 8;free a' --json
	[ "$(json '[.failed, .rejected, .allocs, .frees]')" = '[1,0,1,1]' ]
}

@test "reusing a live block's last name is a leak, but no fault" {
	script 0 'alloc a 16;let b a;alloc a 16;alloc b 16' --json
	[ "$(json .leaked_blocks)" = 1 ]
	[[ $stderr == 's.al:4: alloc b 16: leak: '*'allocated at s.al:1' ]]
}

@test "a bad line is named with its cause, and nothing is printed" {
	local line cause
	while IFS='|' read -r line cause; do
		script 2 "alloc a 8;;$line" --steps --json
		[[ -z $output && $stderr == "s.al:3: "*"$cause"* ]]
	done <<-'END'
		aloc b 8|not one of the statements: alloc, free
		alloc b|the size is missing
		alloc b -8|must be a number
		alloc b 1,000|must be a number
		alloc b 99999999999999999999|does not fit
		alloc b 8 algin=4|'algin=4' does not belong
		alloc b 8 align=8 align=16|'align=16' does not belong
		realloc @0 8|only free takes an @OFFSET
		alloc nil 8|nil cannot be a name
		free b|nothing is named 'b'
		free 48|free @48
		set a nil|not a slot
	END
}

@test "a script as people type and save it gives the clean one's result" {
	script 0 'alloc a 4096 align=64;alloc b 16;free a' --json
	local clean=$output
	printf '\xef\xbb\xbf# title\r\n\r\n  ALLOC\ta  4kib Align = 0X40 # why\r\nAlloc b 0x10 \r\nFREE a' >s.al
	run -0 alloclab run s.al --json
	[ "$output" = "$clean" ]
	printf 'alloc a 4096 align=64\n\ralloc b 16\n\rfree a\n\r' >s.al
	run -0 alloclab run s.al --json
	[ "$output" = "$clean" ]
	iconv -t UTF-16 s.al >wide.al
	prints 2 '*UTF-16*' alloclab run wide.al
}

@test "bad usage lists what is valid" {
	script 2 'alloc a 8' -a budy
	[[ $stderr == *buddy*slab* ]]
	script 2 'alloc a 8' -a buddy:mni=32
	[[ $stderr == *min* ]]
	script 2 'alloc a 8' --size 8
	[[ $stderr == *'16 to 64G'* ]]
	script 2 'alloc a 8' --arena slab -a buddy
	run -2 alloclab run missing.al
	[ "$output" = 'missing.al: No such file or directory' ]
}

@test "--steps explains each request, and show draws with the script's names" {
	script 0 'alloc first 100;show' -a buddy --size 1K --steps
	[[ $output == '1: alloc first 100: '*split* && $output == *'2: show'*first* ]]
}

@test "the guard says where a block was allocated and freed, and lists leaks" {
	cp "$EXAMPLES/bugs.al" .
	run -1 --separate-stderr alloclab run bugs.al -a slab:guard=on
	[[ $stderr == *overflow*bugs.al:2* ]]
	[[ $stderr == *use-after-free*bugs.al:6*bugs.al:8* ]]
	[[ $stderr == *'bugs.al:10: free saved: double-free'* ]]
	[[ $output == *'100 bytes in block buffer, allocated at bugs.al:12'* ]]
}

@test "a trace's leaks are listed by caller" {
	printf '%s\n' '@ my prog:[0x1] + 0x10 0x8' '@ my prog:[0x1] + 0x20 0x8' '@ lib:[0x2] + 0x30 0x40' >t
	run -0 alloclab run t -a buddy:guard=on --json
	[ "$(json '[.leaks[] | [.site, .blocks, .bytes]]')" = '[["lib:[0x2]",1,64],["my prog:[0x1]",2,16]]' ]
}

@test "under a collector the names are the roots" {
	local ring='new p refs=1;new q refs=1 bytes=8;set p.0 q;set q.0 p;store q 0 42;let q nil'
	script 0 "$ring;collect;let r p.0;load r 0" -a copying --steps --json
	[ "$(json '[.live_objects, .collections, .steps[-1].value]')" = '[2,1,42]' ]
	script 0 "$ring;let p nil;collect" -a marksweep --json
	[ "$(json '[.live_objects, .freed_objects]')" = '[0,2]' ]
	script 0 "$ring;let p nil;collect" -a refcount
	[[ $output == *leaked*'2 unreachable objects'* ]]
}

@test "nil, a bad slot and free are clear errors under a collector" {
	script 1 'new p refs=1;let q p.0;let r q.0;set p.1 p;free p' -a marksweep
	[[ ${stderr_lines[0]} == 's.al:3: let r q.0: '*nil* ]]
	[[ ${stderr_lines[1]} == 's.al:4: set p.1 p: '*'slot is out of range'* ]]
	[[ ${stderr_lines[2]} == 's.al:5: free p: '*'collector has no'* ]]
	script 1 'new p' -a slab
	[[ $stderr == *'need a collector'* ]]
	run -2 alloclab run gen:stack -a marksweep
}

@test "a generated program stops at the first object that it cannot have" {
	run -0 alloclab run gen:list -a marksweep --size 64K --json
	[ "$(json '[.failed, .rejected, .collections]')" = '[1,0,1]' ]
}
