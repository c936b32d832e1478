"""The command line. Its modules load the heavy parts inside each command, so that light commands start fast."""
