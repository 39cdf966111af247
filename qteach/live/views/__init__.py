"""The panels under a lab's scene. Each is a `View`."""
