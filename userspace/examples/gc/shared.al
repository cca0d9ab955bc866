# Two objects share a third. The first edge to it copies it; the second finds the forwarding pointer.
#   alloclab run shared.al -a copying --size 256 --steps
new junk bytes=16
new third bytes=8
store third 0 42
new left refs=1
new right refs=1
set left.0 third
set right.0 third
let third nil
let junk nil
show
collect                 # three copies, not four
show
let third right.0
load third 0            # still 42
