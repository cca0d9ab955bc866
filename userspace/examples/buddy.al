# Splitting and merging. Try: alloclab run buddy.al -a buddy --size 1K --steps
alloc a 100     # 1024 splits three times, down to 128
alloc b 240
alloc c 64
show
free a          # its buddy is split, so nothing merges
free c          # now 64 + 64, then 128 + 128
free b          # and all the way back to 1024
show
