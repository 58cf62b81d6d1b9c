"""A use of one of the foundation's definitions need only meet its `where`. That must be enough to give it a meaning."""

import pytest

from verifier.elaboration.contents import contents
from verifier.elaboration.loader import Loader
from verifier.printing.printer import show
from verifier.proofs.check import check_item
from verifier.syntax.parser import parse

LOADER = Loader()
DEFINITIONS = {
    each.name: (source, each)
    for source in LOADER.foundation_files.sources
    for each in contents(source).declarations
    if each.kind == "definition"
}


def as_axiom(source, declaration):
    """An axiom is checked only for its definedness."""
    (node,) = parse(source, declaration.start, declaration.end)
    _, _, types, parameters, body, _, where, _ = node.children
    declared = [*(types or ()), *(parameters or ())]
    givens = "".join(f"given {', '.join(names)}: {show(type_)}\n" for names, type_ in declared)
    value = show(body.args[-1] if body.kind == "typed" else body)
    return f"axiom meaningful {givens} {f'assume {show(where)}' if where else ''} shows ({value}) = ({value})"


def is_defined(text):
    return check_item(LOADER.load_text(text).items[0], LOADER.foundation()).certified


@pytest.mark.parametrize("name", DEFINITIONS)
def test_the_body_is_defined_wherever_it_may_be_used(name):
    assert is_defined(as_axiom(*DEFINITIONS[name]))


def test_without_its_condition_a_definition_fails():
    text = as_axiom(*DEFINITIONS["mod"])
    assert not is_defined(text.replace("assume b ≠ 0", ""))
