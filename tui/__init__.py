"""Every front door: the terminal app and the command line."""
