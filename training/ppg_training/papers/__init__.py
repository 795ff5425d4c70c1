"""Reproductions of published work. Nothing that ships imports them."""
