"""What the terminal and the editor say of a link."""

from report.scans.model import ScannedLink


def headline(link: ScannedLink) -> str:
    return link.repair.description if link.repair else link.reason


def evidence(link: ScannedLink) -> str:
    """The reason, unless it only repeats the repair."""
    return "" if link.repair and link.reason.endswith(link.repair.description) else link.reason


def findings(link: ScannedLink) -> list[str]:
    """The counterexample and the repair."""
    lines = []
    if link.sides:
        values = "".join(f"{name} = {value}, " for name, value in (link.witness or {}).items())
        lines.append(
            f"{values and 'with '}{values}the left side is {link.sides[0]} and the right side is {link.sides[1]}"
        )
    if link.repair:
        part = "relation" if link.repair.part == "relation" else f"{link.repair.part} side"
        lines += [*filter(None, [evidence(link)]), f"it is proved if the {part} is {link.repair.result.written}"]
    return lines


def workings(link: ScannedLink) -> list[str]:
    """The reading, its conditions and the equations that it uses."""
    lines = [f"read as {link.reading}"] if link.reading else []
    lines += [f"where {', '.join(link.conditions)}"] if link.conditions else []
    return lines + [f"using {use.written} ({use.label or use.position})" for use in link.uses]
