<net name="m" version="11">
<layers><layer id="0" name="Cons