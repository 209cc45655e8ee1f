<net name="m" version="11">
<layers></layers><edges></edges><rt_info><WEIGHTS_PATH value="../other.bin"/></rt_info></net>
