"""Measures the figures of docs/speed.md: `python tests/benchmark.py --help`. It is no test, and fails on no time.

Commands that are compared take turns, so that a busy machine slows them alike.
"""

import json
import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from statistics import median, quantiles
from typing import Any, NamedTuple

import click

ROOT = Path(__file__).resolve().parent.parent
VERIFIER = (sys.executable, "-m", "verifier")
IMPORTS = (sys.executable, "-c", "import sympy, z3")
SIZES = (100, 1000)
CLASS_SIZES = (20, 200)
MUTANTS = 200
EDITS = 1000
_STEPS = {
    "holds (target 25 ms, 500 ms)": ("proved",),
    "does not (target 3 s)": ("refuted", "undefined"),
    "stays open": ("unproved",),
}

Command = Sequence[str | Path]


class Cost(NamedTuple):
    wall: float
    cpu: float
    mib: float  # of the largest process

    def __str__(self) -> str:
        return f"{self.wall:.2f} s, {self.cpu:.2f} s CPU, {self.mib:.0f} MiB"

    def over(self, other: "Cost") -> str:
        return f"{self.wall / other.wall:.2f}x, {self.cpu / other.cpu:.2f}x CPU"


def cost(command: Command) -> Cost:
    """A command that fails may be fast for that reason, so it ends the benchmark."""
    started = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise click.ClickException(f"exit {process.returncode} from {' '.join(map(str, command))}")
    return Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def in_turns(commands: Mapping[Any, Command], runs: int) -> dict[Any, Cost]:
    """Medians, after a round that fills the cache with what the commands rest on."""
    rounds = [{name: cost(command) for name, command in commands.items()} for _ in range(runs + 1)][1:]
    return {name: Cost(*map(median, zip(*(each[name] for each in rounds), strict=True))) for name in commands}


def checked(*arguments: str | Path) -> list[dict[str, Any]]:
    done = subprocess.run([*VERIFIER, "check", "--json", *arguments], capture_output=True, check=False)
    return json.loads(done.stdout)["items"]


def written(name: str, text: str) -> Path:
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def lemmas(count: int) -> str:
    return "".join(f"lemma l{k} given x: Real shows {2 * k} * x <= x^2 + {k * k}\n" for k in range(1, count + 1))


def long_proof(count: int) -> str:
    steps = "".join(f"  have {2 * k} * x <= x^2 + {k * k}\n" for k in range(1, count + 1))
    return f"theorem long given x: Real shows 2 * x <= x^2 + 1\nproof\n{steps}qed\n"


def long_calc(count: int) -> str:
    def total(k: int) -> str:
        return f"sum[i in 1..n](a(i) + {k}) / x"

    links = "".join(f"    <= {total(k)}\n" for k in range(1, count + 1))
    claim = f"given x: Real, n: Nat, a: Int -> Real assume x > 0 shows {total(0)} <= {total(count)}"
    return f"theorem long {claim}\nproof\n  calc {total(0)}\n{links}qed\n"


def graded(count: int) -> Command:
    """No two answers are alike."""
    claim = "theorem task given x, y: Real assume 0 < x and x < y shows 1 / y < 1 / x\nproof\n  {}\nqed\n"
    for k in range(1, count + 1):
        written(f"class{count}/{k}.proof", claim.format(f"have {k} * x * y > 0"))
    return (*VERIFIER, "grade", written("sheet.proof", claim.format("todo")), f"class{count}", "--no-cache")


def peers(runs: int, tasks: Path | None, coqc: str | None, knuckledragger: str | None, **_: Any) -> Iterator[str]:
    for task in sorted(tasks.glob("*.proof")) if tasks else ():
        commands: dict[str, Command] = {"verifier": (*VERIFIER, "check", task, "--no-cache")}
        if coqc:
            commands["Coq"] = (coqc, "-q", "-noglob", shutil.copy(task.with_suffix(".v"), "."))
        if knuckledragger:
            commands["knuckledragger"] = (knuckledragger, task.with_suffix(".py"))
        first = ("sh", "-c", 'VERIFIER_CACHE=$(mktemp -d -p .) exec "$@"', "-", *commands["verifier"])
        costs = in_turns({**commands, "verifier, empty cache": first}, runs)
        yield from (f"{task.stem}, {name}: {each}" for name, each in costs.items())
        if others := [costs[name] for name in commands if name != "verifier"]:
            yield f"{task.stem}, over the faster peer (target 0.5x): {costs['verifier'].over(min(others))}"


def library(runs: int, **_: Any) -> Iterator[str]:
    """Each check starts from the cache that the one before has left."""
    verifier = ("env", "VERIFIER_CACHE=cold", *VERIFIER)
    sources = [each.name for each in (ROOT / "theorems").iterdir() if each.name not in ("foundation", "__pycache__")]
    first, rest = cost(verifier), cost((*verifier, "check"))
    afresh = cost((*verifier, "check", "--no-cache", *(name for name in sources if "." not in name)))
    costs = in_turns({"imports": IMPORTS, "warm": verifier}, runs)
    imports = costs["imports"]
    yield f"import sympy, z3: {imports}"
    yield f"the first run (target 100x): {first}; {first.over(imports)}"
    yield f"then the rest of the foundation: {rest}; {rest.over(imports)}"
    yield f"the sources afresh, without the foundation (target 30x): {afresh}; {afresh.over(imports)}"
    yield f"unchanged (target 0.5x): {costs['warm']}; {costs['warm'].over(imports)}"


def research(runs: int, proofs: Path | None, **_: Any) -> Iterator[str]:
    """One command for all files, with suggestions. An item's time is its worker's, without them."""
    folder = proofs or ROOT / "tests/cases/research"
    walls, slowest = [], []
    for _run in range(runs + 1):  # the first fills the cache with the laws
        started = time.perf_counter()
        items = checked(folder, "--no-cache")
        walls.append(time.perf_counter() - started)
        slowest.append(max(item["seconds"] for item in items))
    imports = in_turns({"imports": IMPORTS}, runs)["imports"]
    yield f"import sympy, z3: {imports}"
    for what, times in ((f"{len(items)} items (target 90x)", walls), ("the slowest (target 20x)", slowest)):
        yield f"{what}: {median(times[1:]):.2f} s; {median(times[1:]) / imports.wall:.0f}x"


def edit(**_: Any) -> Iterator[str]:
    text = lemmas(20) + "lemma user given x: Real shows 2 * x <= x^2 + 2 by l1\n"
    checked(written("edit.proof", text))
    for what, new in (("proof", "x^2 + 1 proof have (x - 1)^2 >= 0 qed\n"), ("statement", "x^2 + 3 / 2\n")):
        items = checked(written("edit.proof", text.replace("x^2 + 1\n", new)))
        again = [item["name"] for item in items if not item["cached"]]
        yield f"after an edit to the {what} of l1, of {len(items)} items these are checked again: {', '.join(again)}"


def hundred_lines(run: int = 0, claim: str = "") -> str:
    """A file for the editor, with the claim as one more step. The run chooses the proof, and fills in the claim."""
    text = (ROOT / "tests/cases/textbook/sums.proof").read_text(encoding="utf-8") + "\n" + lemmas(16)
    ends = [found.start() for found in re.finditer(r"(?m)^qed", text)]
    place = ends[run % len(ends)]
    return f"{text[:place]}  have {claim.format(run)}\n{text[place:]}" if claim else text


def editor(runs: int, **_: Any) -> Iterator[str]:
    """From an edit to its verdict, through a client. Every edit makes a text that has never been checked."""
    from lsp_client import Editor

    imports = in_turns({"imports": IMPORTS}, runs)["imports"]
    yield f"import sympy, z3: {imports}"
    with Editor(Path.cwd()) as client:
        client.write(hundred_lines())
        for what, make in {
            "a step that holds (target 0.5x)": lambda run: hundred_lines(run, "{0} < {0} + 1"),
            "a false step": lambda run: hundred_lines(run, "{0} > {0} + 1"),
            "a new lemma": lambda run: f"{hundred_lines()}lemma new given x: Real shows x^2 + {run} >= 0\n",
            "a syntax error": lambda run: hundred_lines(run, "{0} <"),
        }.items():
            walls, cpus = [], []
            for text in map(make, range(5 * runs)):
                time.sleep(0.2)  # as a typist would; the goals follow the verdict
                before, started = client.processor_time(), time.perf_counter()
                client.write(text)
                walls.append(time.perf_counter() - started)
                cpus.append(client.processor_time() - before)
            yield f"{what}: {spread(walls)}; {Cost(median(walls), median(cpus), 0).over(imports)}"


def session(**_: Any) -> Iterator[str]:
    """What a long session in the editor holds."""
    from lsp_client import Editor

    with Editor(Path.cwd()) as client:
        for run in range(1, EDITS + 1):
            client.write(hundred_lines(run, "{0} < {0} + 2"))
            if run % (EDITS // 5) == 0:
                sizes = [path.stat().st_size for path in Path(os.environ["VERIFIER_CACHE"]).rglob("*.jsonl")]
                held = f"{client.memory() / 2**20:.0f} MiB in all processes"
                yield f"after {run} edits: {held}; {len(sizes)} cache entries, {sum(sizes) / 2**20:.1f} MiB"


def steps(**_: Any) -> Iterator[str]:
    """By processor time, in the prover and in the small cases that it calls on."""
    import mutate
    import sympy  # noqa: F401  # so that no step pays for the import
    from msgspec.structs import replace

    from verifier.checking.examine import examine
    from verifier.checking.identity import Identity
    from verifier.elaboration.loader import Loader
    from verifier.options import Options
    from verifier.proofs.steps import Line
    from verifier.runtime.workers import Lost, Workers

    loader, prove = Loader(), Line.prove
    laws, spent = loader.foundation(), Counter[Any]()

    def timed(line: Line, *arguments: Any, **named: Any) -> Any:
        started = time.process_time()
        theorem = prove(line, *arguments, **named)
        spent[line.span, line.kind] += time.process_time() - started
        return theorem

    def step_times(item: Any) -> list[tuple[str, float]]:
        spent.clear()
        found = examine(item, laws, identity := Identity(item, laws), small_cases=True, strict=False)
        at = {(identity.place(span), kind): seconds for (span, kind), seconds in spent.items()}
        return [(step.verdict, at[key]) for step in found.outline if (key := (step.place, step.kind)) in at]

    def measured(name: str, items: Sequence[Any]) -> Iterator[str]:
        with Workers(lambda number: step_times(items[number]), Options(jobs=2, time_limit=120)) as workers:
            answers = [answer for _, answer in workers.each(len(items))]
        times = [each for answer in answers if not isinstance(answer, Lost) for each in answer]
        for what, verdicts in _STEPS.items():
            if len(seconds := [each for verdict, each in times if verdict in verdicts]) > 1:
                yield f"{name}, a step that {what}: {spread(seconds)}"
        yield f"{name}, items that did not finish: {sum(isinstance(answer, Lost) for answer in answers)}"

    Line.prove = timed
    os.environ["VERIFIER_WORKERS"] = "fork"  # so that the workers have that change
    for folders in (("core", "textbook", "faulty"), ("analysis",), ("topics",)):
        paths = sorted(path for folder in folders for path in (ROOT / "tests/cases" / folder).rglob("*.proof"))
        yield from measured(", ".join(folders), [item for path in paths for item in loader.load_path(path).items])
    mutants = filter(None, (mutate.loaded(loader, mutant) for mutant in mutate.sample(loader, (), MUTANTS, seed=7)))
    yield from measured("mutants", [replace(item, instances=()) for _, item in mutants])


def spread(seconds: Iterable[float]) -> str:
    ms = [each * 1000 for each in seconds]
    figures = f"median {median(ms):.0f} ms, 95% {quantiles(ms, n=20, method='inclusive')[-1]:.0f} ms"
    return f"{figures}, worst {max(ms):.0f} ms, {sum(each > 3000 for each in ms)} over 3 s, of {len(ms)}"


def scaling(runs: int, **_: Any) -> Iterator[str]:
    def checking(make: Callable[[int], str]) -> Callable[[int], Command]:
        return lambda size: (*VERIFIER, "check", written(f"{make.__name__}{size}.proof", make(size)), "--no-cache")

    for name, command, sizes in (
        ("items", checking(lemmas), SIZES),
        ("steps", checking(long_proof), SIZES),
        ("links of a calc", checking(long_calc), SIZES),
        ("submissions", graded, CLASS_SIZES),
    ):
        small, large = in_turns({size: command(size) for size in sizes}, runs).values()
        growth = f"{large.over(small)}, {large.mib / small.mib:.2f}x memory"
        yield f"{sizes[0]} and {sizes[1]} {name} (target 12x): {small}; {large}; {growth}"


def commands(runs: int, **_: Any) -> Iterator[str]:
    for file in ("markov", "hoeffding_lemma"):
        path = shutil.copy(ROOT / "theorems/concentration" / f"{file}.proof", f"my_{file}.proof")
        item = f"{path}:{file}"
        call = f"from verifier import api; api.check({path!r}, options=api.Options(cache=False))"
        each = {
            "import sympy, z3": IMPORTS,
            "check": (*VERIFIER, "check", path, "--no-cache"),
            "check, unchanged": (*VERIFIER, "check", path),
            "show": (*VERIFIER, "show", item, "--no-cache"),
            "audit": (*VERIFIER, "audit", item, "--no-cache"),
            "explain": (*VERIFIER, "explain", item, "--no-cache"),
            "report --html": (*VERIFIER, "report", path, "--html", "page.html", "--no-cache"),
            "api.check": (sys.executable, "-c", call),
        }
        costs = in_turns(each, runs)
        for what, spent in costs.items():
            yield f"{file}, {what}: {spent}; {spent.over(costs['import sympy, z3'])}"
        yield f"{file}, --watch, from a save with a new lemma to its verdict: {watched(Path(path), runs):.2f} s"


def large(runs: int, **_: Any) -> Iterator[str]:
    """Commands that reach into the library, once it has been checked, and a class's answers to one of its results."""
    cost(VERIFIER)
    text = "import learning lemma t given x: Real shows x^2 >= 0 by erm_exists\n"
    solution = (ROOT / "theorems/concentration/chebyshev.proof").read_text(encoding="utf-8")
    for k in range(200):
        step = f"{k} + 1 > 0" if k % 5 else f"{k} > {k} + 1"
        written(f"answers/{k}.proof", solution.replace("\nproof\n", f"\nproof\n  have {step}\n"))
    cost((*VERIFIER, "exercise", "chebyshev", "-o", "chebyshev_sheet.proof"))
    each = {
        "check, a file with an import": (*VERIFIER, "check", written("importing.proof", text), "--no-cache"),
        "list": (*VERIFIER, "list"),
        "show theorem_1": (*VERIFIER, "show", "theorem_1", "--no-cache"),
        "explain theorem_1": (*VERIFIER, "explain", "theorem_1", "--no-cache"),
        "audit theorem_1": (*VERIFIER, "audit", "theorem_1", "--no-cache"),
        "report --html, the whole library": (*VERIFIER, "report", "--html", "all.html"),
        "grade, 200 answers": (*VERIFIER, "grade", "chebyshev_sheet.proof", "answers", "--no-cache"),
    }
    yield from (f"{what}: {spent}" for what, spent in in_turns(each, runs).items())
    calls = f"""
import statistics, timeit
from verifier import api
check = lambda: api.check_text({lemmas(1)!r}, options=api.Options(cache=False))
print(f"{{statistics.median(timeit.repeat(check, number=1, repeat=21)):.3f}} s")"""
    said = subprocess.run([sys.executable, "-c", calls], capture_output=True, text=True, check=True).stdout
    yield f"api.check_text, one lemma, in a running process: {said.strip()}"


def watched(path: Path, runs: int) -> float:
    text, times = path.read_text(encoding="utf-8"), []
    command = [*VERIFIER, "check", path, "--watch", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        try:
            process.stdout.readline()
            for run in range(runs):
                started = time.perf_counter()
                path.write_text(f"{text}\nlemma new{run} given x: Real shows x^2 + {run} >= 0\n", encoding="utf-8")
                next(line for line in process.stdout if f'"new{run}"' in line)
                times.append(time.perf_counter() - started)
        finally:
            process.terminate()
    return median(times)


# `steps` is last, as it makes this process large, and a child's peak memory starts from its parent's.
PARTS = {
    part.__name__: part for part in (peers, library, research, edit, editor, session, scaling, commands, large, steps)
}


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--runs", default=5, type=click.IntRange(1), help="Of each command.")
@click.option(
    "--tasks",
    type=click.Path(exists=True, resolve_path=True, path_type=Path),
    help="For `peers`: a folder with each task as .proof, .v and .py.",
)
@click.option(
    "--proofs",
    type=click.Path(exists=True, resolve_path=True, path_type=Path),
    help="For `research`: a folder of proofs, in place of those of the tests.",
)
@click.option("--coqc", help="Coq's compiler.")
@click.option("--knuckledragger", help="A Python that has it.")
def main(parts: tuple[str, ...], **settings: Any) -> None:
    """Measure the named parts, or all. `library` takes minutes."""
    subprocess.run([sys.executable, "-m", "compileall", "-q", ROOT / "verifier", ROOT / "report"], check=True)
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        os.environ["VERIFIER_CACHE"] = str(Path(scratch, "cache"))
        for name in (name for name in PARTS if name in parts or not parts):
            print(f"\n{name} (load average {os.getloadavg()[0]:.1f})")
            for line in PARTS[name](**settings):
                print(f"  {line}", flush=True)


if __name__ == "__main__":
    main()
