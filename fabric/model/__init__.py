"""The types, units and errors that every other layer shares."""
