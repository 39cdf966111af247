"""From the chosen columns to customers in sessions."""
