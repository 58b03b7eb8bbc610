"""Scripts for those who build, check and document the add-on."""
