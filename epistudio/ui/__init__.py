"""Streamlit widgets and the state behind the pages."""
