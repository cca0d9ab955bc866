# A doubly linked ring that nothing reaches. Reference counts leak it; tracing frees it.
#   alloclab compare ring.al --size 256 -a refcount -a refcount:cycles=on -a marksweep
new a refs=2            # slot 0 is next, and slot 1 is previous
new b refs=2
new c refs=2
set a.0 b
set b.0 c
set c.0 a
set a.1 c
set b.1 a
set c.1 b
let a nil
let b nil
let c nil
show                    # each count is still 2
collect
show
