"""Schedulers: they run the stations that do more than serve all comers alike and to the end."""
