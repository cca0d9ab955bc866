# Why generations need a remembered set: only an old object refers to a young one.
#   alloclab run remembered.al -a generational --size 256 --steps
new old refs=1
step 1                  # a minor collection promotes it
new young bytes=8
set old.0 young         # the barrier remembers this slot
new young bytes=8
let young nil
show
step 1                  # the first young object survives, and the second does not
show
