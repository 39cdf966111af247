"""The teacher's side of homework: `qteach assign` and `qteach mark`."""
