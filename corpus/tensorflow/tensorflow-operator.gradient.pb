

xPlaceholder	WriteFile"