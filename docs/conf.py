"""Sphinx's settings for the manual's site, which `make docs` builds."""

project = "clew"
copyright = "the clew authors"
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
html_theme = "furo"
html_title = "clew"
myst_heading_anchors = 4

# Docstrings mark code with single backquotes, as Markdown does.
default_role = "literal"
autodoc_default_options = {"members": True, "inherited-members": "object,dict,tuple,BaseException"}
autodoc_preserve_defaults = True
autodoc_typehints = "none"
napoleon_use_ivar = True
