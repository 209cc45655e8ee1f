

xPlaceholder


f"R

ReadFile"