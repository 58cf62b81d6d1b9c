"""The sizes past which a file is refused."""

FILE_SIZE = 1_000_000  # bytes on disk, or characters of text
NESTING = 100  # levels of one expression; each operator in a + b + c and each comma in {a, b, c} is a level
DIGITS = 1_000  # of a literal, and the size of its exponent
UNFOLDED_NESTING = 250  # levels of a term once every `let` is written out
UNFOLDED_SIZE = 10_000  # its distinct subterms
TYPE_SIZE = 200  # the parts of its type
CONDITIONS = 1_000  # of one expression
IMPORT_DEPTH = 50
SUGGESTIONS = 100  # unknown names in one file for which a similar name is sought

TOO_DEEP = f"this is nested too deeply (the limit is {NESTING} levels); name some of its parts with let or have"
