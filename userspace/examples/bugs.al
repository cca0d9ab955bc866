# Four classic mistakes. Try: alloclab run bugs.al -a slab:guard=on
alloc name 20
write name 0 24         # four bytes too many
free name

alloc node 32
let saved node
free node
write saved 0 8         # a use after free
free saved              # a double free

alloc buffer 100        # never freed
