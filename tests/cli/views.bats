#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The terminal's pictures and explanations, the shell, and the report command.

load helpers

# say 'OPTIONS' LINE...: types the lines into a shell, and leaves its reply to the last in $last.
say() {
	local options
	read -ra options <<<"$1"
	shift
	run env COLUMNS="${WIDTH:-80}" alloclab shell --in host "${options[@]}" < <(printf '%s\n' "$@")
	last=$(awk 'sub(/^[a-z.]+> /, "") { reply = "" } { reply = reply $0 "\n" } END { printf "%s", reply }' <<<"$output")
}

# Succeeds if the last reply has a line that matches.
has() { grep -qE -- "$1" <<<"$last" || { echo "no /$1/ in:"$'\n'"$last" && false; }; }

teardown() { if [ -S tmux.socket ]; then tmux -S tmux.socket kill-server 2>/dev/null || true; fi; }

@test "a buddy's request is explained, and its tree and lists are drawn" {
	say '--size 128' 'alloc a 20'
	has '^no free 32; split 128 at 0, then 64 at 0; took 0; 12 bytes wasted$'
	has '^\|#+~+\|\.+\|\.+\|$'
	has '^\^a 20/32 +32 +64$'
	has '^ +32 \[a#+\]\[\.+\] +free: 32$'
	say '--size 128' 'alloc a 20' 'free a'
	has '^freed 32 at 0; merged into 64 at 0, then 128 at 0$'
}

@test "a failure says whether memory was short or only fragmented" {
	say '--size 128' 'alloc a 32' 'alloc b 32' 'alloc c 32' 'free a' 'alloc d 64'
	has '^memory is fragmented: 64 bytes free, but the largest block is 32$'
	say '--size 128' 'alloc a 64' 'alloc d 65'
	has '^memory is short: 65 bytes wanted, only 64 free$'
	say '--size 96 -a freelist:header=16' 'alloc a 90'
	has '^memory is short: .*after rounding, headers and alignment$'
}

@test "each way of filing blocks gets its own structure" {
	say '-a slab:slab=128' 'alloc a 16' 'alloc b 16' 'alloc c 16' 'free b'
	has '^ +0 +10100000 +partial$'
	say '-a freelist:order=lifo' 'alloc a 16' 'alloc b 16' 'alloc c 32' 'alloc d 16' 'free a' 'free c'
	has '^free list: 32 at 32 -> 16 at 0 -> 944 at 80$'
	say '-a bitmap:chunk=128' 'alloc a 1' 'alloc b 200' 'free a'
	has '^ +0 01100000$'
	say '-a segfit' 'alloc a 48' 'alloc b 16' 'free a'
	has '^bin 48: +48 at 0$'
	say '-a refcount' 'new p refs=1' 'set p.0 p' 'new q refs=2 bytes=4' 'let p nil'
	has '^# used 40 +\. free 984$'
	has '^roots: q -> @16$'
	has '@0 +16 bytes +count 1 +unreachable +slots: @0$'
}

@test "pictures of any heap keep to the width, and to about a screen" {
	for ((i = 0; i < 600; i++)); do echo "alloc a_long_name_for_block_$i $((i * 37 % 900))"; done >big.al
	for ((i = 0; i < 600; i += 3)); do echo "free a_long_name_for_block_$i"; done >>big.al
	echo show >>big.al
	for spec in buddy slab freelist bitmap segfit:guard=on bump; do
		for width in 40 133; do
			COLUMNS=$width alloclab run big.al --in host -a $spec | sed '/^$/,$d' >picture
			[ "$(wc -L <picture)" -le $width ]
			[ "$(wc -L <picture)" -ge $((width * 3 / 4)) ]
			[ "$(wc -l <picture)" -le 45 ]
		done
	done
}

@test "a map to scale stays in line where offsets are long" {
	local lines=('alloc a 10486272') row pointer
	for i in {1..70}; do lines+=("alloc x$i 16"); done
	say '-a freelist --size 64M' "${lines[@]}" 'free a' 'free x3'
	row=$(grep '^10486272 |' <<<"$last") pointer=$(grep '^ *^$' <<<"$last")
	[ "${row:0:${#pointer}}" = '10486272 |####.' ]
	has '^  10241K \|#+\|$'
}

@test "a plug-in's cost is told in loads and stores, and a free list's in blocks" {
	cp "$ROOT/userspace/course/labs/buddy/solution/buddy.c" mine.c
	say '-a ./mine.c' 'alloc a 20'
	has '^[0-9]+ loads and stores; took 0; '
	say '-a freelist:fit=best' 'alloc a 20'
	has '^searched 1 block; '
}

@test "a typing error loses nothing, and undo takes back one request" {
	say '' 'alloc a 20' 'allco b 8' 'alloc b' 'alloc b 500' show undo 'dump blocks'
	[ "$status" = 2 ]
	[[ $output == *"stdin:2: 'allco' "*"stdin:3: "*"undid: alloc b 500"* ]]
	[ "$(grep -c '^offset' <<<"$last")" = 1 ]
	has '^offset 0 size 32 '
	say '' undo
	has 'nothing to undo'
	say '' 'alloc a 1' 'free a' 'free a'
	[ "$status" = 1 ]
}

@test "use replays on another allocator, and a bad one changes nothing" {
	say '' 'alloc a 600' 'alloc b 300' 'use freelist' 'use nonesuch' 'dump blocks'
	[[ $output == *'the same requests on freelist: 0 failed'* ]]
	has '^offset 608 size 304 '
}

@test "save writes a script that replays, and spares other files" {
	echo precious >old.al
	say '' '# mine' 'alloc a 20' 'oops' 'alloc b 1' undo 'save old.al' 'save my demo.al' 'free a' save
	[ "$(cat old.al)" = precious ]
	[ "$(tail -n +2 'my demo.al')" = $'# mine\nalloc a 20\nfree a' ]
	alloclab run 'my demo.al' --in host --json | grep -q '"frees": *1'
	say '' 'alloc a 20' 'save! old.al'
	grep -q 'alloc a 20' old.al
	say '' 'save ~/demo.al'
	[[ $status == 2 && ! -e ./~ ]]
}

@test "a long piped script has every request explained, but not a picture after each" {
	seq -f 'alloc v%g 16' 10000 | sed '9000a show' | alloclab shell --in host -a freelist --size 150000 >out
	[ "$(grep -c 'took [0-9]' out)" = 9375 ]
	[ "$(grep -c 'memory is short: 16 bytes wanted, only 0 free' out)" = 625 ]
	[ "$(grep -c '^each cell is' out)" -lt 1010 ]
	grep -A1 '> show$' out | grep -q '^ *0 |#'
	tail -n 1 out | grep -q 150000
}

@test "a failure is explained by the heap as it is then" {
	say '-a freelist --size 64' 'alloc a 32' 'alloc b 32' 'alloc c 48' 'alloc c 48' 'free a' 'alloc c 48'
	has 'only 32 free'
}

keys() { tmux -S tmux.socket send-keys "$@"; }

# Waits for a line to appear on the screen, escape codes and all.
see() {
	for _ in {1..300}; do
		last=$(tmux -S tmux.socket capture-pane -pe)
		if grep -qE -- "$1" <<<"$last"; then return; fi
		sleep 0.1
	done
	has "$1"
}

@test "at a terminal: completion, history, Ctrl-C, and colour unless NO_COLOR" {
	# Not the user's own shell: dash would not go on to the second command after a Ctrl-C.
	tmux -S tmux.socket -f /dev/null new-session -d -x 100 -y 60 bash -c \
		'env -u NO_COLOR alloclab shell --in host; clear; NO_COLOR=1 alloclab shell --in host -a bump'
	see '^buddy>'
	keys al Tab 'first 20' Enter
	see 'took 0'
	has $'\033\\[[0-9;]*34m#'
	keys 'half a line'
	see 'half a line'
	keys C-c
	see '^buddy>$'
	keys 'free f' Tab Enter
	see 'freed 32 at 0'
	keys Up Up
	see '^buddy> alloc first 20$'
	keys C-u 'use b' Tab
	see '^(b[a-z]+ +){2}b[a-z]+ *$'
	keys C-u 'r' Tab
	see '^buddy> rea$'
	keys C-u quit Enter
	see '^bump>'
	keys 'alloc a 20' Enter
	see '# used 20'
	[[ $last != *$'\033'* ]]
}

@test "a pipe gets no colour" {
	say '' 'alloc a 20'
	[[ $output != *$'\033'* ]]
}

@test "report gives the same page each time, and from a pipe" {
	printf 'alloc a 20\nfree a\n' >a.al
	alloclab report a.al --in host -a buddy -a slab -o one.html
	alloclab report a.al --in host -a buddy -a slab -o - | cmp - one.html
	run alloclab report - --in host -o two.html <a.al
	[[ $output == 'wrote two.html, with 2 steps'* ]]
}

@test "a report that fails leaves the old page, and never replaces its input" {
	printf 'alloc a 20\nfrees a\n' >bad.al
	echo old >page.html
	run -2 alloclab report bad.al --in host -o page.html
	[[ $output == 'bad.al:2: '* ]]
	[ "$(cat page.html*)" = old ]
	run -2 alloclab report bad.al --in host -o ./bad.al
	grep -q frees bad.al
	run -2 alloclab report gen:trees --in host -a buddy -a copying -o page.html
	[[ $output == *'cannot share a timeline'* ]]
}
