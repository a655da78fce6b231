"""Epi-Spline Studio: the application around `epicore`."""

from pathlib import Path

__version__ = "0.1.0"

# A wheel carries app.py, pages/ and sample_data/ inside the package; a checkout has them beside it.
_PACKAGE = Path(__file__).parent
HOME = _PACKAGE / "home" if (_PACKAGE / "home").is_dir() else _PACKAGE.parent
