"""Read, compare and draw the results of simrun, and start it from Python."""
