"""What a model can call: the built-in searches, and the MCP servers that the user added."""
