"""Where the nodes of a line diagram go."""
