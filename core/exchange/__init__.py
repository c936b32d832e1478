"""Memory in and out: files, imports, exports and other tools."""
