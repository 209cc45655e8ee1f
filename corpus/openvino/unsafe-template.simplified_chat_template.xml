<net name="m" version="11">
<layers></layers><edges></edges><rt_info><simplified_chat_template value="{{ cycler.__init__.__globals__ }}"/></rt_info></net>
