<net name="m" version="10">
<layers><layer id="1" name="image" type="Parameter" version="opset1"><data shape="1,2,2,2" element_type="f32"/></layer></layers><edges></edges><pre-process reference-layer-name=""><channel id="0"><mean value="1.5"/></channel><channel><mean value="1.5"/></channel></pre-process></net>
