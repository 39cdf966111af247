"""An open model, solved by following its traffic from station to station."""
