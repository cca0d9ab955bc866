alloc a 20 # one
alloc b 1K align=64
realloc a 64
write a 0 24
let c a
free a
read c -1 8
free @48
alloc b 0
show
