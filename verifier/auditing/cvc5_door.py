"""A second solver. It makes no theorem, and can only dispute one."""

from collections.abc import Iterator

import cvc5


def ask(script: str) -> str:
    """`sat`, `unsat` or `unknown`. Raises if the script is malformed."""
    terms = cvc5.TermManager()
    solver, symbols = cvc5.Solver(terms), cvc5.SymbolManager(terms)
    # Cylindrical coverings decide non-linear goals on which the default method gives up.
    solver.setOption("nl-cov", "true")
    solver.setOption("nl-ext", "none")
    parser = cvc5.InputParser(solver, symbols)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, script, "query")
    said = "".join(command.invoke(solver, symbols) for command in _commands(parser)).strip()
    if said not in ("sat", "unsat") and not said.startswith("unknown"):
        raise ValueError(f"cvc5 answered: {said}")
    return said.partition(" ")[0]


def _commands(parser: cvc5.InputParser) -> Iterator[cvc5.Command]:
    while not (command := parser.nextCommand()).isNull():
        yield command
