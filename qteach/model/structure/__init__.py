"""What follows from how a model is put together: its loops, its classes, and what makes it unfit to run."""
