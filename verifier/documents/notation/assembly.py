"""Attaches scripts to their atoms, and tells the bars of `|x|` from those of `p(y|x)`, `KL[P||Q]` and `F|_a^b`."""

from verifier.documents.notation.atoms import END, Atom, Row, atoms_in


def assembled(items: list[Atom]) -> Row:
    if all(item.kind != "bar" for item in items):
        return _with_scripts(items)
    doubled, single = _with_pairs(_doubled(items)), _with_pairs(items)  # the second is for `||x| - |y||`
    return _with_scripts(single if _strays(doubled) > 1 and not _strays(single) else doubled)


def _strays(items: list[Atom]) -> int:
    return sum(atom.is_sign("given", "versus") for atom in atoms_in(tuple(items)))


def _with_pairs(items: list[Atom]) -> list[Atom]:
    """Makes a bracket of each pair of bars, and a sign of each other bar."""
    row: list[Atom] = []
    opened: list[int] = []  # places in `row`
    for place, item in enumerate(items):
        if item.kind != "bar":
            row.append(item)
            continue
        top = row[opened[-1]] if opened else None
        after_operand = bool(row) and _ends_operand(row[-1])
        scripted = place + 1 < len(items) and items[place + 1].kind == "script"
        if item.text == ".":
            if item.font == "l":
                opened.append(len(row))
                row.append(item)
        elif top and item.font in ("", "r") and after_operand and _closes(item, top, scripted):
            first = opened.pop()
            inside = _with_scripts(_unpaired(row[first + 1 :]))
            row[first:] = [Atom("bracket", top.text + item.text, top.start, item.end, (inside,), spaced=top.spaced)]
        elif item.font == "l" or (not item.font and not scripted and (not after_operand or _paired(items, place))):
            opened.append(len(row))
            row.append(item)
        else:
            row.append(_sign(item, scripted))
    return _unpaired(row)


def _closes(bar: Atom, opener: Atom, scripted: bool) -> bool:
    if opener.text == ".":
        return scripted and bar.font == "r"
    return opener.text == bar.text and (opener.font == "l") == (bar.font == "r")


def _ends_operand(atom: Atom) -> bool:
    return atom.kind != "bar" and atom.font != "op" and (atom.kind != "sign" or atom.text in ("!", "'", "infinity"))


def _paired(items: list[Atom], place: int) -> bool:
    """Whether a bar after an operand opens a pair: an odd number of its kind follow."""
    later = [item for item in items[place + 1 :] if item.kind == "bar" and item.text == items[place].text]
    return sum(not item.font for item in later) % 2 == 1


def _doubled(items: list[Atom]) -> list[Atom]:
    """Reads `||` as one double bar, unless it closes a single one, as in `|a||b|`."""
    row: list[Atom] = []
    singles = 0
    for item in items:
        is_single = item.kind == "bar" and item.text == "|"
        if is_single and row and singles % 2 and (row[-1].kind, row[-1].text, row[-1].font) == ("bar", "|", item.font):
            row[-1] = row[-1]._replace(text=r"\|", end=item.end)
            singles -= 1
        else:
            row.append(item)
            singles += is_single
    return row


def _sign(bar: Atom, scripted: bool = False) -> Atom:
    return bar._replace(kind="sign", text="at" if scripted else "given" if bar.text == "|" else "versus", font="")


def _unpaired(row: list[Atom]) -> list[Atom]:
    return [_sign(atom) if atom.kind == "bar" else atom for atom in row if (atom.kind, atom.text) != ("bar", ".")]


def _with_scripts(items: list[Atom]) -> Row:
    row: list[Atom] = []
    for item in items:
        last = row[-1] if row else END
        if item.kind != "script" and not item.is_sign("'"):
            if _is_prefix(last, item):
                row[-1] = item._replace(start=last.start, accents=(*item.accents, "Delta"), spaced=last.spaced)
            elif last.text == "arg" and item.text in ("min", "max"):
                row[-1] = item._replace(start=last.start, text="arg" + item.text)
            else:
                row.append(item)
        elif last is END:
            row.append(item._replace(kind="sign"))
        elif item.kind == "sign" or (item.rows[0] and all(atom.is_sign("'") for atom in item.rows[0])):
            row[-1] = last._replace(primes=last.primes + (len(item.rows[0]) if item.rows else 1), end=item.end)
        else:
            if last.sup if item.text == "^" else last.sub:  # as in `{x^*}^2`
                last = Atom("bracket", "{}", last.start, last.end, ((last,),))
            scripted = last._replace(sup=item.rows[0]) if item.text == "^" else last._replace(sub=item.rows[0])
            row[-1] = scripted._replace(end=item.end)
    return tuple(row)


def _is_prefix(last: Atom, atom: Atom) -> bool:
    """`\\Delta x` is one symbol."""
    return last.text == "Delta" and last.is_plain and atom.is_name and atom.font != "op" and not atom.spaced
