

xPlaceholder	


Neg"