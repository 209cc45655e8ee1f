<net name="m" version="11">
<layers><layer id="0" name="RegexSplit_0" type="RegexSplit" version="extension"></layer><layer id="1" name="RegexSplit_1" type="RegexSplit" version="opset"></layer><layer id="2" name="RegexSplit_2" type="RegexSplit" version="opset01"></layer></layers><edges></edges></net>
