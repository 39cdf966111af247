"""The builder: a drawing that can be edited, and the lab that runs it."""
