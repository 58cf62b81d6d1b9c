"""The sizes past which a document is refused."""

TEXT_SIZE = 4_000_000  # bytes of one file, and characters of a document with all that it includes
NOTEBOOK_SIZE = 50_000_000  # bytes, with its outputs
FILES = 500  # that one document includes, counting each time
INCLUDE_DEPTH = 20
CALL_TOKENS = 100_000  # that one use of a macro may expand to
EXPANDED_TOKENS = 1_000_000  # that all the macros of a document may expand to
MACRO_NESTING = 50  # of `\expandafter` and `\csname`
FORMULA_SIZE = 20_000  # characters of one formula, as written and once expanded
UNCLOSED = 20  # arguments with no end, in one document
ROWS = 300  # of one formula
COUNTS = {"links": 10_000, "displayed formulas": 5_000, "directives": 1_000}  # of one document
