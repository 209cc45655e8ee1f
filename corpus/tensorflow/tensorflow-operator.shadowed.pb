

a	WriteFile


	WriteFile"