<net name="m" version="11">
<layers></layers><edges></edges><rt_info><__weights_path value="other.bin"/></rt_info></net>
