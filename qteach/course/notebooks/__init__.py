"""A teacher's folder of notebooks, and what of it students may receive."""
