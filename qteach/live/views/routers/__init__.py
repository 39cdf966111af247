"""What a router is doing."""
