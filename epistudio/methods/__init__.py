"""Statistics beyond the solver."""
