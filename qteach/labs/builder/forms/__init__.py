"""The forms of the builder. They are made from the declarations in model/kinds/."""
