<net name="m" version="11">
<layers><layer id="0" name="Novel_0" type="Novel" version="opset17"></layer></layers><edges></edges></net>
