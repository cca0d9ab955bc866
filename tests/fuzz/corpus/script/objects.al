new p refs=2 bytes=16
new q refs=1
set p.0 q
let r p.0
set q.0 nil
write p 0 8
let p nil
step 100
collect
