"""From a file to one table, with a row for each customer."""
