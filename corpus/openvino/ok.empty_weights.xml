<net name="m" version="11">
<layers><layer id="0" name="x" type="Parameter" version="opset1"><data shape="1" element_type="f32"/></layer><layer id="1" name="ReLU_1" type="ReLU" version="opset1"><data/></layer></layers><edges></edges></net>

@@file ok.empty_weights.bin@@
