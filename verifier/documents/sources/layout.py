"""The commands and environments that give a LaTeX document its structure."""


def names(spaced: str) -> frozenset[str]:
    return frozenset(spaced.split())


DISPLAYS = frozenset(
    name + star
    for name in names("equation align alignat flalign gather multline eqnarray displaymath IEEEeqnarray dmath")
    for star in ("", "*")
)
SECTIONS = frozenset({r"\part", r"\chapter", r"\section", r"\subsection", r"\subsubsection"})
INCLUDES = frozenset({r"\input", r"\include", r"\subfile"})
PACKAGES = frozenset({r"\usepackage", r"\RequirePackage"})

# By the names of their environments, and the prefixes of Quarto's labels.
STATEMENTS = {
    name: spellings[0]
    for spellings in map(
        str.split,
        (
            "proof prf pf",
            "theorem thm theo",
            "lemma lem",
            "proposition prop prp",
            "corollary cor",
            "claim",
            "fact",
            "conjecture cnj",
            "definition defn def",
            "assumption",
            "example exm",
            "exercise exr",
            "remark rem",
        ),
    )
    for name in spellings
}

# A style's new meaning for one of these changes only how it looks, so the usual meaning is kept.
STRUCTURE = frozenset(
    {r"\begin", r"\end", r"\label", r"\tag", r"\left", r"\right", r"\text", r"\[", r"\]", r"\(", r"\)", "\\\\"}
    | SECTIONS
    | INCLUDES
    | PACKAGES
    | {rf"\{end}{{{name}}}" for name in (*DISPLAYS, *STATEMENTS, "document") for end in ("begin", "end")}
)
