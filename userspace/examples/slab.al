# Three classes and their bitmaps. Try: alloclab run slab.al -a slab:slab=128,keep=1 --size 1K
alloc a 16
alloc b 16
alloc c 16
alloc d 16
alloc e 16
free c          # 16-byte slots: 11011000

alloc f 20      # 20 bytes take a 32-byte slot
alloc g 32
alloc h 32
alloc i 32
free f          # 32-byte slots: 0111

alloc j 64
free j          # the empty slab is kept: 00
show
