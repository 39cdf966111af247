"""The page that a lesson becomes, whether it is served or on the static site."""
