# What `p = q` costs under reference counting.
#   alloclab run assign.al -a refcount --size 256 --steps
new p refs=1 bytes=8
new child bytes=8
set p.0 child
let child nil           # now only p.0 holds it
new q bytes=8
let p p                 # up to 2, then down to 1: the other order would free it
show
let p q                 # q's object goes to 2; p's goes to 0, and takes its child along
show
