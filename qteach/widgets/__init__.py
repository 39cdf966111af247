"""The kit that labs and questions are built from. Its JavaScript, in static/, only draws."""
