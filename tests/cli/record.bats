#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# alloclab record, on the programs of record/.
# shellcheck disable=SC2016,SC2154

load helpers

setup_file() {
	cc -O0 -fno-builtin -pthread -D_GNU_SOURCE "$BATS_TEST_DIRNAME/record/subject.c" -o "$BATS_FILE_TMPDIR/subject"
	cc "$BATS_TEST_DIRNAME/record/native.c" -fPIC -o "$BATS_FILE_TMPDIR/native"
	c++ -std=c++17 -c "$BATS_TEST_DIRNAME/record/operators.cc" -o "$BATS_FILE_TMPDIR/operators.o"
	c++ "$BATS_FILE_TMPDIR/operators.o" -o "$BATS_FILE_TMPDIR/operators"
	cc -static -x c - -o "$BATS_FILE_TMPDIR/static" <<<'int main(void) { return 0; }'
	PATH=$BATS_FILE_TMPDIR:$PATH
}

ALLOCATORS=(libjemalloc.so.2 libtcmalloc_minimal.so.4 libmimalloc.so.2)

counts() { alloclab run "$1" --json | jq -r '[.allocs, .frees, .reallocs, .skipped, .live_blocks] | join(" ")'; }

# blocks TRACE SIZE: how many blocks of that size were made, how many of them aligned, and freed.
blocks() {
	awk -v size="$2" '
		$(NF - 2) == "+" && $NF == size { made++; aligned += align; live[$(NF - 1)] = 1 }
		$(NF - 1) ~ /^[-<]$/ && live[$NF] { freed++; live[$NF] = 0 }
		{ align = $2 == "Align" }
		END { print made + 0, aligned + 0, freed + 0 }' "$1"
}

# lacks WORDS COMMAND...: recording it into `t` says so, and a replay says so again.
lacks() {
	run "-${STATUS:-0}" alloclab record -o t -- "${@:2}"
	[[ $output == *"t is not whole: "*"$1"* ]]
	prints 0 "*this recording is not whole: *$1*" alloclab run t
}

# unchanged COMMAND...: given VARIABLES, it prints the same when it is recorded.
unchanged() {
	local plain=(env -i "PATH=$PATH" "${VARIABLES[@]}")
	"${plain[@]}" "$@" >expected
	"${plain[@]}" alloclab record -o t -- "$@" >recorded
	diff expected recorded
}

@test "all of malloc's family is recorded, with its callers" {
	run -0 alloclab record -o t -- subject family
	[ "$(counts t)" = '8 8 2 2 0' ]
	grep -q '^@ subject:\[0x[0-9a-f]*\] + 0x[0-9a-f]* 0x15$' t
}

@test "streams and the exit status pass through, and nothing else is left" {
	mkdir scratch
	TMPDIR=$PWD/scratch run -7 --separate-stderr alloclab record -o t.gz -- \
		sh -c 'read -r word; echo "$word"; echo err >&2; exit 7' <<<out
	[[ $output == out && $stderr == err && -z $(ls scratch) ]]
	zcat t.gz | grep -q '^= Start'
}

@test "threads that free each other's blocks give one consistent trace" {
	run -0 alloclab record -o t -- subject threads
	read -r allocs frees reallocs skipped live <<<"$(counts t)"
	[[ $reallocs == 80000 && $skipped == 0 && $frees -ge 80000 && $allocs -lt 80010 && $live -lt 10 ]]
	[ "$(grep -c '] - 0x' t)" = "$frees" ]
	[ "$(awk '$2 == "Thread" { thread = $3 } $3 == ">" { n[thread]++ } END { for (t in n) print n[t] }' t | xargs)" = \
		'20000 20000 20000 20000' ]
}

@test "a child's requests go to a trace of its own" {
	run -0 alloclab record -o t -- subject fork
	[ "$(counts t)" = '3 0 0 0 3' ]
	[ "$(counts t.[0-9]*)" = '50 0 0 1 50' ]
}

@test "a trace goes on through exec, with the old blocks freed" {
	run -0 alloclab record -o t -- subject exec
	[ "$(counts t)" = '13 13 2 2 0' ]
}

@test "a program that closes every descriptor and is killed loses nothing" {
	run -137 alloclab record -o t -- subject die
	[ "$(counts t)" = '30000 0 0 0 30000' ]
}

@test "a command that cannot run or be entered leaves the old file alone" {
	echo precious >t
	run -127 alloclab record -o t -- no-such-program
	run -2 alloclab record -o t -- static
	[[ $output == *'statically linked'* && $(cat t) == precious ]]
	run -2 alloclab record -o no/folder -- touch ran
	[ ! -e ran ]
}

@test "the counts are Memcheck's" {
	run -0 "$ROOT/tests/bench/record-valgrind" sed -E 's/(a+)(l+)/\2\1/g' "$ROOT/README.md"
	[[ ${lines[0]} == "${lines[1]}" && ${lines[0]%% *} -gt 100 ]]
}

@test "every new and delete is seen once, whichever allocator is linked or preloaded" {
	for allocator in libc.so.6 "${ALLOCATORS[@]}"; do
		c++ "$BATS_FILE_TMPDIR/operators.o" -Wl,-z,now,--no-as-needed -l:"$allocator" -o linked
		run -0 alloclab record -o linked.t -- ./linked threads
		run -0 alloclab record -o preloaded.t -- env LD_PRELOAD="$allocator" operators threads
		for trace in linked.t preloaded.t; do
			[ "$(blocks $trace 0x1240)" = '36 18 36' ]
			[ "$(counts $trace | cut -d' ' -f4)" = 0 ]
		done
		# The others are the C++ library's reserve for exceptions, and a table for each thread.
		[ "$(counts linked.t | cut -d' ' -f1)" -le 40 ]
	done
}

@test "a new-handler runs, its calls are seen, and its exception is caught" {
	for allocator in libc.so.6 libjemalloc.so.2 libtcmalloc_minimal.so.4; do
		run -0 alloclab record -o t -- env LD_PRELOAD=$allocator operators handler
		[[ $(blocks t 0x4321) == '1 0 1' && $(blocks t 0x1240) == '12 6 12' ]]
	done
}

@test "an allocator's own functions are seen, and a program finds only those that it has" {
	run -0 alloclab record -o t -- native
	[ "$output" = glibc ]
	for allocator in "${ALLOCATORS[@]}"; do
		LD_PRELOAD=$allocator run -0 alloclab record -o t -- native
		[[ $allocator == lib$output* && $(blocks t 0x1240) == '2 1 2' ]]
		[ "$(counts t | cut -d' ' -f3,4)" = '1 0' ]
		grep -qx '= Align 0x100' t
	done
	LD_PRELOAD=libmimalloc.so.2 lacks 'mimalloc heaps' native heap
}

@test "an allocator that is loaded late, and a command in wordexp(), are reported" {
	for allocator in libjemalloc.so.2 libtcmalloc_minimal.so.4; do
		GLIBC_TUNABLES=glibc.rtld.optional_static_tls=8192 \
			lacks 'loaded an allocator with dlopen' subject loads "$allocator"
	done
	lacks 'wordexp' subject expands '$(echo a) b'
	for harmless in 'loads libstdc++.so.6' 'expands ~/$((1+2))'; do
		read -ra words <<<"$harmless"
		run -0 alloclab record -o t -- subject "${words[@]}"
		[[ $output != *'not whole'* ]]
	done
}

@test "with no -o, a trace is named after its command, and replaces no other" {
	prints 0 '*subject.mtrace.zst*' alloclab record -- subject family
	prints 0 '*subject-2.mtrace.zst*' alloclab record "$BATS_FILE_TMPDIR/subject" aligned
	[ "$(counts subject.mtrace.zst)" = '8 8 2 2 0' ]
	alloclab run subject-2.mtrace.zst --json | jq -e '.allocs >= 1000'
}

@test "a malloc that is looked up in libc itself is seen" {
	run -0 alloclab record -o t -- subject by-handle
	[ "$(blocks t 0x777)" = '1 0 0' ]
}

@test "a replay keeps the alignments" {
	run -0 alloclab record -o t -- subject aligned
	seq -f 'alloc b%g 64 align=4096' 1000 >script.al
	footprint() { alloclab run "$1" -a segfit --json | jq -e .footprint_bytes; }
	[[ $(footprint t) == "$(footprint script.al)" && $(footprint t) -gt 4000000 ]]
	run -2 alloclab run - <<<$'= Start\n= Align 0x30\n+ 0x10 0x10'
	[[ $output == *':2: an alignment is a power of two'* ]]
}

@test "errno and the loader's error are left as they were" {
	run -0 alloclab record -o t -- subject undisturbed
	prints 0 'libmissing.so: cannot open*' alloclab record -o t -- subject loader-error
}

@test "a program sees its own environment, descriptors and signals" {
	unchanged env
	unchanged env -i A=1 LD_PRELOAD= B=2 env
	VARIABLES=(LD_PRELOAD=libm.so.6 ASAN_OPTIONS=verbosity=0)
	unchanged sh -c env
	unchanged awk 'BEGIN { system("echo \"$0\" '\''a  b'\''; env | sort") }'
	unchanged ls /proc/self/fd
	signals=(grep -E '^Sig(Ign|Blk|Cgt)' /proc/self/status)
	diff <(env --ignore-signal=CHLD "${signals[@]}") <(env --ignore-signal=CHLD alloclab record -o t -- "${signals[@]}")
}

@test "a fork amid threads gives each child a whole trace" {
	run -0 alloclab record -o t -- subject forks-amid-threads
	[ "$(for child in t.*; do counts "$child"; done | uniq -c | xargs)" = '20 8 8 2 2 0' ]
}

@test "a child that gives up root, its root folder and its files is recorded" {
	run -0 alloclab record -o t -- subject confined
	[ "$(counts t.[0-9]*)" = '30000 0 0 0 30000' ]
	TMPDIR=/tmp run -0 alloclab record -o t -- subject as-nobody
	[ -z "$output" ]
	grep -qx '= Program sh' t
}

@test "children are followed, however they are started and whatever their environment" {
	run -0 alloclab record -o t -- "$BATS_FILE_TMPDIR/subject" starts
	[[ $output != *'not whole'* && $(grep -l '^@ subject.* 0x15$' t.* | wc -l) == 5 ]]
}

@test "a child that outlives the command is waited for, but a daemon only on request" {
	run -0 alloclab record -o brief -- subject outlived
	[ "$(counts brief.*)" = '10 0 0 0 10' ]

	mkfifo gate
	alloclab record --wait -o patient -- subject outlived 3>&- &
	run -0 alloclab record -o t -- subject outlived
	: <>gate
	wait $!
	[ "$(counts patient.*)" = '10 0 0 0 10' ]
	[[ $output == *'was still running'* ]]
	prints 0 '*not whole: subject (process *) was still running*' alloclab run t.*
}

@test "children's traces go beside a FIFO, and are named as missing for a pipe" {
	mkfifo fifo
	timeout 120 cat fifo >copy 3>&- &
	run -0 alloclab record -o fifo -- subject fork
	wait $!
	[[ $(counts copy) == '3 0 0 0 3' && $(counts fifo.*) == '50 0 0 1 50' ]]
	run -0 bash -c 'alloclab record -o /dev/stdout -- subject fork | cat >t'
	[[ $output == *'1 child process cannot be put beside /dev/stdout'* ]]
	grep -q '^= Lacks the trace of 1 child' t
}

@test "a program that could not be entered is named, with the cause" {
	lacks 'nothing was recorded of static: it is statically linked' env static
	lacks 'nothing was recorded of static: it is statically linked' sh -c 'static; true'
	cp "$BATS_FILE_TMPDIR/static" privileged
	chmod u+s privileged
	lacks 'privileged: it is set-user-ID' env ./privileged
}

@test "a malloc that is built in is named" {
	cc -x c - -o own <<<'static char heap[4096]; void *malloc(unsigned long size) { return heap; } int main(void) { return 0; }'
	run -2 alloclab record -o t -- ./own
	[[ $output == *'own has a malloc built in'* && ! -e t ]]
	lacks 'own has a malloc built in' sh -c './own; true'
}

@test "a program under ASan is recorded and still checked, unless ASan is built in" {
	cc -fsanitize=address -c -x c - -o leak.o <<<'void *malloc(unsigned long); int main(void) { for (int i = 0; i < 9; i++) malloc(0x777); }' -fno-builtin
	cc -fsanitize=address leak.o -o shared
	run -1 alloclab record -o t -- ./shared
	[[ $output == *'LeakSanitizer: detected memory leaks'* && $(blocks t 0x777) == '9 0 0' ]]
	cc -fsanitize=address -static-libasan leak.o -o built-in
	ASAN_OPTIONS=detect_leaks=0 run -2 alloclab record -o t -- ./built-in
	[[ $output == *'sanitizer such as ASan built in'* ]]
}

@test "memory that did not come from malloc is pointed out" {
	lacks 'resident, but at most' subject maps
	STATUS=137 lacks 'resident, but at most' subject maps-and-dies
	run -0 alloclab record -o t -- subject fills
	[ -z "$output" ]
}

@test "a program that uses up its address space runs on, and its trace says where it ends" {
	lacks 'left no address space' subject exhausts
}

@test "spaces and colons may be in both the install path and TMPDIR" {
	mkdir -p 'my tools:1/build' 'my tools:1/userspace/setup' 'my tmp:2'
	cp "$ROOT"/build/{alloclab,record.so} 'my tools:1/build'
	TMPDIR="$PWD/my tmp:2" run -0 'my tools:1/build/alloclab' record -o t -- subject exec
	[[ -z $output && $(counts t) == '13 13 2 2 0' && -z $(ls 'my tmp:2') ]]
}

@test "a spool with no room is a failure that spares the program and the old file" {
	echo precious >t
	run -2 bash -c 'ulimit -f 64; alloclab record -o t -- sh -c "subject threads && echo finished"'
	[[ $output == finished*'make room, or set TMPDIR' && $(cat t*) == precious ]]
}

@test "a full TMPDIR is too" {
	run -0 alloclab vm --cpus 1 --timeout 300 -- sh -c '
		mkdir small && mount -t tmpfs -o size=64k small small && echo old >t || exit
		export TMPDIR=$PWD/small
		alloclab record -o t -- alloclab compare gen:random:count=9999 >/dev/null; echo "status $?"
		cat /dev/zero >small/filler 2>/dev/null
		alloclab record -o t -- alloclab --version; echo "status $?"
		cat t'
	[[ $output == *'No space left on device'*'status 2'*'No space left on device'*$'status 2\nold' ]]
}

@test "a recording that was cut at a line's end says so" {
	run -0 alloclab record -o t -- subject family
	run -0 --separate-stderr alloclab run t
	[ -z "$stderr" ]
	head -n -3 t >short
	prints 0 '*not whole: it was cut short here*' alloclab run short
}

@test "a recording in the first format opens as it did" {
	run -0 --separate-stderr alloclab run "$BATS_TEST_DIRNAME/record/released.mtrace" -a segfit
	[ -z "$stderr" ]
	[ "$(counts "$BATS_TEST_DIRNAME/record/released.mtrace")" = '13 13 2 2 0' ]
}

@test "no trace replaces a program, a script or an input" {
	cp "$BATS_FILE_TMPDIR/subject" prog
	echo './prog family' | tee script >input
	chmod +x script
	before=$(cksum prog script input)
	refused() {
		run -2 alloclab record -o "$@"
		[ "$(cksum prog script input)" = "$before" ]
	}
	refused prog -- ./prog family
	PATH=$PWD:$PATH refused prog -- prog family
	refused prog -- ./script
	refused script -- sh script
	refused input -- grep --file=input script
	refused input -- sh -c 'wc <input'
	run -2 alloclab record -o t -- sh -c 'sh -c '\''cp prog t.$$; exec ./t.$$ family'\''; true'
	[ "$(for file in t.*; do cmp -s prog "$file" && echo kept; done)" = kept ]
}

@test "a trace in zstd carries a checksum, so that damage to it shows" {
	alloclab record -o ls.zst -- ls -lR "$EXAMPLES" >/dev/null
	zstd -lv ls.zst | grep 'Check: XXH64'
	[ "$(zstd -dc ls.zst | tail -n 1)" = '= End' ]
	run -0 alloclab run ls.zst
}
