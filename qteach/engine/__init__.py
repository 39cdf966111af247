"""Simulation. docs/manual/engine-tour.md walks through it.

The core, in the order in which to read it: `entities`, `calendar`, `event_loop`, `parts`, `generator`,
`lines`, `server`, `queue`, `delay`, `router` and `sink`. All else is in `features`, and joins the core at the
`points`. `simulation` puts parts and features together for a model, and `packets` does so for a network.
`arrays` is a faster way to the same totals, for plain models.
"""
