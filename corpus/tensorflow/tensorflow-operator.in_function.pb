

xPlaceholder


f
pPyFunc"