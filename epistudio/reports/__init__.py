"""What leaves the app: briefings, and inputs for simulations."""
