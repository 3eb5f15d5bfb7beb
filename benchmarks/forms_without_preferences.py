"""`deepwell forms --json` with the grammar's preferences taken out, to measure what they add.

python benchmarks/forms_without_preferences.py forms --json PAGE...
"""

import json
import sys

from deepwell.fetching.client import Web
from deepwell.forms.analysis import analyse
from deepwell.forms.grammar import FORM_GRAMMAR
from deepwell.forms.report import forms_json
from deepwell.forms.tokens import tokenizer_script


def main():
    grammar = FORM_GRAMMAR.without_preferences()
    with Web() as web:
        for page in (it for it in sys.argv[1:] if it not in ("forms", "--json")):
            with web.open(page) as tab:
                found = analyse(tab.evaluate(tokenizer_script()), grammar=grammar)
            print(json.dumps(forms_json(page, [it.form for it in found])))


if __name__ == "__main__":
    main()
