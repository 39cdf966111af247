"""A live lab on the page: its frames, its figures and its still pictures."""
