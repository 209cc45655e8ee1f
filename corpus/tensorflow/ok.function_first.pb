
	
afx

xPlaceholder#
!

f
a
nNega*
kv"