"""Charts are described once, free of any library, and then rendered for the page, an image or a slide."""
