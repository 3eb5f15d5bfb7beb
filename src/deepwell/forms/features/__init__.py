"""The constraints and the named features of the form grammar's productions.

A feature's weight is in `weights/forms.json`. A cost below zero joins a production's components.
"""

from deepwell.scoring import Model

FORMS = Model("forms")
