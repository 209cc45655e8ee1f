<net name="m" version="11">
<layers></layers><edges></edges><rt_info><chat_template value="{{ messages }}"/></rt_info></net>
