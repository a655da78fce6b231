"""The Streamlit side: what the pages are built from."""

from pathlib import Path

STATIC = Path(__file__).with_name("static")
