<net name="m" version="11">
<layers><layer id="0" name="x" type="Parameter" version="opset1"><data shape="?,3" element_type="f32"/></layer><layer id="1" name="y" type="Parameter" version="opset1"><data shape="1" element_type="f32"/></layer></layers><edges></edges></net>
