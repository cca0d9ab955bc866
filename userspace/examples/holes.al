# External fragmentation. Try: alloclab run holes.al -a freelist --size 256 --steps
alloc a 64
alloc b 64
alloc c 64
alloc d 64
free a
free c
alloc e 128     # 128 bytes are free, but not in one piece
free b          # joins both holes
alloc e 128
