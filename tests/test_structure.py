"""Rules for the source as a whole."""

import ast
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import grimp

import deepwell

CLASSES = [
    node
    for path in Path(deepwell.__file__).parent.rglob("*.py")
    for node in ast.parse(path.read_text(encoding="utf-8")).body
    if isinstance(node, ast.ClassDef)
]


def test_no_module_imports_itself_through_others():
    graph = grimp.build_graph("deepwell", cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(imports)


def test_every_class_has_a_docstring():
    assert [node.name for node in CLASSES if not ast.get_docstring(node)] == []


def test_no_class_name_is_used_twice():
    assert [
        name for name, count in Counter(node.name for node in CLASSES).items() if count > 1
    ] == []
