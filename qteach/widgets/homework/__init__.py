"""Homework on the page. The kernel words each problem and reads each answer, and never marks one."""
