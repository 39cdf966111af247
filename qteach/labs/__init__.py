"""One short file per lab: which sliders, which model, which views."""
