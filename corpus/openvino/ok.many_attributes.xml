<net name="m" version="11">
<layers><layer id="0" name="ReLU_0" type="ReLU" version="opset1"><data a0="" a1="" a2="" a3="" a4="" a5="" a6="" a7="" a8="" a9="" a10="" a11="" a12="" a13="" a14="" a15="" a16="" a17="" a18="" a19=""/></layer></layers><edges></edges></net>
