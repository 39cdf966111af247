"""Simulation.

A plain queue takes these, in this order: `entities`, `calendar`, `clock`, `parts`, `generator`, `admission`
and `service`. `simulation` builds them from a model. The disciplines add `lines`, `scheduling` and `sharing`,
and `handover` changes one in mid-run. `patience`, `stalling`, `timetable` and `population` add one feature
each. Routers, networks and the fast path in `arrays` each stand alone. For a lone station with finite room,
`lanes` and `lockstep` take many runs of the fast path at once.
"""
