<net name="m" version="11">
<layers></layers><edges></edges><rt_info><__weights_path value="/etc/hostname"/></rt_info></net>
