"""Seeded studies of the estimators against known truths."""
