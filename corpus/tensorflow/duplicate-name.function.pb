

xPlaceholderF
!

f
a
nNega*
kv
!

f
a
nNega*
kv"