€UC<net name="m" version="11">
<layers></layers><edges></edges></net>
.