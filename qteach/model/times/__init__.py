"""The one reader of clock times and dates as people write them, for `gaps` and for logs."""
