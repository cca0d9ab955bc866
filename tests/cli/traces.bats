#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Recorded traces and generators as inputs.
# shellcheck disable=SC2154

load helpers

# expect FILE ALLOCS FREES REALLOCS SKIPPED PEAK
expect() {
	run -0 --separate-stderr alloclab run "$1" --json
	[ "$(jq -r '[.allocs, .frees, .reallocs, .skipped, .peak_live_bytes] | join(" ")' <<<"$output")" = "${*:2}" ]
}

@test "mtrace: what a late start and an early end leave is no fault" {
	cat >t <<-'END'
		= Start
		- 0x999
		@ a b:(f+2e)[0x11a7] + 0x1000 0x20
		+ 0x1000 0x30
		+ (nil) 0x7fffffffffff
		! 0x1000 0x7fffffffffff
		< 0x7770
		> 0x2000 0
		< 0x1000
		> 0x2000 0x100
		- (nil)
		= End
	END
	expect t 3 2 1 4 256
}

@test "mtrace: an exec frees every block" {
	printf '%s\n' '+ 0x10 0x8' '+ 0x20 0x8' '= Exec' '- 0x10' '+ 0x30 0x4' >t
	expect t 3 2 0 1 16
}

@test "mtrace: a line cut by the end or by NULs is skipped; a bad whole one is an error" {
	{ printf '= Start\n+ 0x10 0x8\n' && head -c 300000 /dev/zero && printf '0 0x8\n- 0x10\n@ a:[0x'; } >t
	expect t 1 1 0 2 8
	[[ ${stderr_lines[1]} == t:*'cut short'* ]]
	printf '= Start\n+ 0x10\n- 0x10\n' >t
	prints 2 "t:2: '+ 0x10' is not an mtrace record*" alloclab run t
}

@test "a recording's last line may have lost digits, so one with no newline gets a message" {
	printf '= Start\n+ 0x1000 0x40\n+ 0x2000 0x51' >t
	expect t 2 0 0 0 145
	[[ $stderr == 't:3: this line has no newline'* ]]
	printf ' sh-7 [001] 2.1: kfree: call_site=f ptr=ffff8880' >t
	expect t 0 0 0 1 0
	[[ $stderr == 't:1: this line has no newline'* ]]
	printf 'alloc a 8' >t
	expect t 1 0 0 0 8
	[ -z "$stderr" ]
}

@test "NUL bytes in place of whole lines are noted in a recording, and refused in a script" {
	printf '+ 0x10 0x8\n\0\0\0\0\n- 0x10\n' >t
	expect t 1 1 0 0 8
	[[ $stderr == 't:2: there are NUL bytes here'* ]]
	printf 'alloc a 1\0\0\0\n' >t
	prints 2 't:1: there are NUL bytes here*' alloclab run t
}

@test "two files joined: different formats are refused, and a second recording is named" {
	local first second
	printf '%s\n' '= Start' '+ 0x10 0x8' >mtrace
	cat >kmem <<-'END'
		# tracer: nop
		 sh-7 [001] 1.5: kmalloc: call_site=f ptr=ffff888000001000 bytes_req=8 bytes_alloc=8
		 free 7 [001] 1.6: sched:sched_waking: comm=a
	END
	echo 'alloc a 8' >script
	echo 'a 0 8' >rep
	for first in mtrace kmem script rep; do
		expect $first 1 0 0 0 8
		[ -z "$stderr" ]
		for second in mtrace kmem script rep; do
			[ $first != $second ] || continue
			run -2 alloclab run - < <(cat $first $second)
			[[ $output == *"began in the $first format, but this line is in the $second format"* ]]
		done
	done
	for first in mtrace kmem; do
		run -0 --separate-stderr alloclab run - < <(cat $first $first $first)
		[[ $stderr == "<stdin>:$(($(wc -l <$first) + 1)): a second recording starts here"* ]]
		[ ${#stderr_lines[@]} = 1 ]
	done
	prints 2 '*:4: a second .rep header*' alloclab run - < <(printf '%s\n' 1 1 'a 0 8' 1 1 'a 0 8')
}

@test "an error deep in a long trace is reported at its line" {
	{ zcat "$EXAMPLES/traces/lua.mtrace.gz" && echo nonsense; } >t
	run -2 alloclab run t --json
	[[ $output == "t:$(wc -l <t): 'nonsense'"* ]]
}

@test ".rep: any header, reused ids, repeated sizes and 64-bit sizes" {
	printf '%s\n' 1 9 'a 0 10' 'a 1' 'r 2 5' 'r 0 30' 'r 1 0' 'f -1' 'f 0' 'a 0 1' >t
	expect t 4 2 1 1 45
	echo 'a 3 4294967312' >>t
	run -0 --separate-stderr alloclab run t --size 64M --json
	[ "$(json .failed)" = 1 ]
}

@test ".rep: a count that the file does not match gets a message, whichever year's header has it" {
	local header requests=('a 0 7' 'a 1 2' 'a 2 1' 'f 0' 'f 1' 'f 2')
	for header in '4096 3 6 1' '1 3 6 5000' '3 6' '3 6 1' '4096 3 6' '4096 3 5 1'; do
		printf '%s\n' "${header// /$'\n'}" "${requests[@]}" >t
		expect t 3 3 0 0 10
		[ -z "$stderr" ]
		head -n -4 t >short
		expect short 2 0 0 0 9
		[[ $stderr == *'declares '[56]' requests, but the file has 2; it may have been cut short' ]]
	done
	printf '%s\n' 3 4 "${requests[@]}" >t
	expect t 3 3 0 0 10
	[[ $stderr == *'declares 4 requests, but the file has 6'* ]]
}

@test ".rep: allocating to a live id leaks its block" {
	printf '%s\n' 'a 0 100' 'a 0 200' >t
	expect t 2 0 0 0 300
	printf '%s\n' 'r 0 250' 'f 0' 'f 0' >>t
	expect t 2 1 1 1 350
	[ "$(json .live_blocks)" = 1 ]
}

@test "compressed input and standard input give the same result, and damage is an error" {
	zcat "$EXAMPLES/traces/ls.mtrace.gz" >t
	xz -k t
	expect t 2105 2083 4 0 248834
	expect t.xz 2105 2083 4 0 248834
	expect - 2105 2083 4 0 248834 <"$EXAMPLES/traces/ls.mtrace.gz"
	head -c 100000 "$EXAMPLES/traces/lua.mtrace.gz" >cut.gz
	prints 2 'cut.gz: cannot be read*' alloclab run cut.gz
}

@test "gzip: every member is read and verified, and only zeros may follow the last" {
	echo 'alloc a 8' | gzip >one
	{ cat one one && head -c 70000 /dev/zero; } >padded
	expect padded 2 0 0 0 16
	expect - 1 0 0 0 8 < <(xz <one | gzip)
	prints 2 '*followed by damaged or foreign bytes' alloclab run - < <(cat one - <<<'free a')
}

@test "a bad line far ahead of a bad checksum is blamed on the damage" {
	local command
	{ echo nonsense, && seq 100000; } | gzip | head -c -8 >t
	printf 'checksum' >>t
	for command in run compare cache; do
		prints 2 '*t: cannot be read: its gzip data is damaged*' alloclab $command t
	done
}

@test "a file in no known format is refused with those that are known" {
	echo 'Dear reader,' >letter
	seq 10 >numbers
	for file in letter numbers "$ROOT/build/alloclab"; do
		prints 2 '*script*mtrace*kmem*.rep*' alloclab run "$file"
	done
}

@test "a generator follows its seed, and frees all that it allocates" {
	for name in stack queue random vectors phases; do
		run -0 alloclab run "gen:$name:count=500,live=50,seed=3" --json
		[ "$(json '[.allocs, .frees, .live_blocks]')" = '[500,500,0]' ]
		[ "$output" = "$(alloclab run "gen:$name:count=500,live=50,seed=3" --json)" ]
		[ "$(json 'del(.input)')" != \
			"$(alloclab run "gen:$name:count=500,live=50,seed=4" --json | jq -c 'del(.input)')" ]
	done
}

@test "a misspelt generator or setting lists the valid ones" {
	prints 2 '*stack*trees*' alloclab run gen:stak
	prints 2 '*live*seed*' alloclab run gen:stack:size=3
	run -2 alloclab run gen:stack:min=9,max=8
}

@test "memory follows the live blocks, even with --steps" {
	run -0 bash -c 'ulimit -d 24000; alloclab run gen:queue:count=500000 --size 1M --steps --json | tail -c 999'
	[[ $output == *'"status": "ok"'*'"allocs": 500000'*'}' ]]
}
