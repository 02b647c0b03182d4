"""`hearthside web`: a server of its own in the browser, where one person plays every member."""
