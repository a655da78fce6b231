"""From a file to groups of observations."""
