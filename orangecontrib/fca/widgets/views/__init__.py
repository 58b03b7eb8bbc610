"""Pictures and lists that the widgets show."""
