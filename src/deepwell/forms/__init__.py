"""Reads search forms. `analysis.py` has the pipeline, and `grammar.py` the patterns."""

from deepwell.forms.reader import (
    analyse_forms,
    analyse_tab,
    explain_forms,
    picture_forms,
    read_forms,
    read_tab,
)
from deepwell.forms.report import forms_json

__all__ = [
    "analyse_forms",
    "analyse_tab",
    "explain_forms",
    "forms_json",
    "picture_forms",
    "read_forms",
    "read_tab",
]
