"""A scan as JSON, format 1."""

import json

from report.data import FORMAT, Json, error_data
from report.scans.model import Position, Scan, ScannedLink


def to_json(scan: Scan) -> str:
    links, errors = list(map(_link, scan.links)), list(map(error_data, scan.errors))
    return json.dumps({"format": FORMAT, "ok": scan.ok, "links": links, "errors": errors})


def _link(link: ScannedLink) -> Json:
    return {
        **_position(link.position),
        "verdict": link.verdict,
        "written": {"left": link.left.written, "relation": link.sign.written, "right": link.right.written},
        "reading": link.reading or None,
        "conditions": link.conditions,
        "uses": [
            {**_position(use.position), "label": use.label or None, "written": use.written, "reading": use.reading}
            for use in link.uses
        ],
        "witness": link.witness,
        "sides": link.sides,
        "repair": link.repair and link.repair.description,
        "repaired": link.repair and {link.repair.part: link.repair.result.written},
        "reason": link.reason or None,
        "fault": link.fault,
    }


def _position(position: Position) -> Json:
    in_cell = {"cell": position.cell[0], "cell_line": position.cell[1]} if position.cell else {}
    return {"file": position.file, "line": position.line, "column": position.column, **in_cell}
