"""Still pictures, through matplotlib. It is slow to import, so only `sweeps` may be imported early."""
