# Why incremental marking needs a write barrier: a white object is moved behind a black one.
#   alloclab run barrier.al -a incremental --size 1K --steps
new a refs=1
new b refs=1
new c bytes=8
set b.0 c
let c nil
step 5                  # three roots, a's header and a's slot: a is black, b grey, c white
show
let c b.0               # the barrier shades c here,
set a.0 c
set b.0 nil             # or the marker would now have no way left to find it
let c nil
show
step 100
show
