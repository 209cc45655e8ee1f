<?xml version="1.0" encoding="ISO-8859-1"?><net name="m" version="11">
<layers><layer id="0" name="Const_0" type="Const" version="opset1"><data element_type="f32" shape="2, 2" offset="0" size="16"/><output><port id="0"/></output></layer><layer id="1" name="Result_1" type="Result" version="opset1"></layer></layers><edges><edge from-layer="0" from-port="0" to-layer="1" to-port="0"/></edges></net>
