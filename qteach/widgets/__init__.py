"""The widgets, a folder for each. Their JavaScript, in each folder's static/, only draws."""
