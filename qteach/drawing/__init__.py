"""Pictures as plain data: diagrams, maps, charts and tables. Nothing here needs a widget."""
