"""Writes trees in the proof language, with the header lines that declare their symbols."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from verifier.documents.notation.declaring import ATOM, NUMBER, PRODUCT, SIGNED, SUM, Declarations, Text
from verifier.documents.notation.tree import BINDERS, INFINITY, PRODUCTS, TRANSPOSED, Node, Unread, number

_MINUS_INFINITY = Node("neg", (INFINITY,))
_WHOLE = frozenset({"floor", "ceil", "card"})
_ON_MATRICES = frozenset({"inverse", "trace", "det", "invertible"})


@dataclass(frozen=True)
class Statement:
    header: tuple[str, ...]  # one declaration a line, then what is assumed about sizes
    texts: tuple[str, ...]  # one for each tree
    names: dict[str, str]  # the author's TeX for each identifier
    shapes: dict[tuple[str, int], tuple[str, ...]]  # for a symbol's name and number of args, the types of its sizes
    identifiers: dict[tuple[str, int], str]  # and what the texts call it
    sizes: dict[str, str]  # the symbol that counts a type, where the document names one


def statement(trees: Sequence[Node]) -> Statement:
    """Raises Unread if the shapes do not fit, or if the language cannot say something."""
    declared = Declarations(trees)
    texts = [_Writer(declared, {}).text(tree).text for tree in trees]
    header = tuple(declared.header())
    return Statement(header, tuple(map(declared.filled, texts)), *declared.tables())


@dataclass
class _Writer:
    declared: Declarations
    bound: dict[str, Text]

    def text(self, node: Node) -> Text:
        if node.op in BINDERS:
            return self._binder(node)
        match node.op:
            case "number":
                return Text(node.name, is_whole=node.name.isdigit())
            case "constant" if node.name == "pi":
                return Text("pi")
            case "symbol" if not node.args and node.name in self.bound:
                return self.bound[node.name]
            case "symbol":
                return self.declared.symbol(node, [self.text(arg) for arg in node.args])
            case "identity" | "zero" | "ones":
                return self._special(node)
            case "add":
                return self._sum(node)
            case "neg":
                value = self.text(node.args[0])
                return value.like("-" + value.within(PRODUCT), SUM)
            case "mul":
                return self._product([self.text(arg) for arg in node.args])
            case "div":
                above, below = self.text(node.args[0]), self._number(node.args[1])
                return above.like(f"{above.within(PRODUCT)} / {below.within(SIGNED)}", PRODUCT)._replace(is_whole=False)
            case "pow":
                base, exponent = self.text(node.args[0]), self._number(node.args[1])
                if base.rank != NUMBER:
                    self._square(base)
                is_whole = base.is_whole and node.args[1].op == "number" and exponent.is_whole
                return base.like(f"{base.within(ATOM)}^{exponent.within(ATOM)}", SIGNED)._replace(is_whole=is_whole)
            case "call":
                return self._call(node)
            case "E" | "Var" | "Cov" | "Pr":
                return self._moment(node)
            case "relation":
                return self._relation(node)
            case "and" | "or":
                return Text(f" {node.op} ".join(self.text(arg).within(1) for arg in node.args), 0, type="Bool")
            case "not":
                return Text(f"not {self.text(node.args[0]).within(1)}", 0, type="Bool")
            case "if":
                test, first, second = map(self.text, node.args)
                self.declared.match(first, second)
                value = first.like(f"(if {test.text} then {first.text} else {second.text})")
                return value._replace(is_whole=first.is_whole and second.is_whole)
        raise Unread("infinity is used as a number" if node == INFINITY else "something else stands where a value must")

    def _number(self, node: Node) -> Text:
        value = self.text(node)
        if value.rank != NUMBER or value.type:
            raise Unread("something else stands where a number must")
        return value

    def _square(self, value: Text) -> None:
        if value.rank != "matrix":
            raise Unread("something else stands where a matrix must")
        self.declared.unify(*value.sizes)

    def _special(self, node: Node) -> Text:
        sizes = tuple(map(self.declared.size, node.shape))
        value = Text("", ATOM, "column" if len(sizes) == 1 else "matrix", sizes)
        if node.op == "identity":
            self._square(value)
            return value.like(f"identity({self.declared.size_type(sizes[0])})")
        types = ", ".join(map(self.declared.size_type, sizes))
        return value.like(f"(fun entry in {types if len(sizes) == 1 else f'({types})'}: {int(node.op == 'ones')})")

    def _sum(self, node: Node) -> Text:
        first = self.text(node.args[0])
        text, is_whole = first.within(SUM), first.is_whole
        for arg in node.args[1:]:
            term = self.text(arg.args[0] if arg.op == "neg" else arg)
            self.declared.match(first, term)
            text += f" {'-' if arg.op == 'neg' else '+'} {term.within(PRODUCT)}"
            is_whole = is_whole and term.is_whole
        return first.like(text, SUM)._replace(is_whole=is_whole)

    def _product(self, factors: list[Text]) -> Text:
        """The language has no rows: a row times a column is `inner`, and a column times a row is `outer`."""
        numbers: list[Text] = []
        chain: list[Text] = []
        for factor in factors:
            if factor.type:
                raise Unread("something else stands where a number must")
            (numbers if factor.rank == NUMBER else chain).append(factor)
            rows = [place for place, each in enumerate(chain) if each.rank == "row"]
            if factor.rank == "column" and rows:
                column = self._chain(chain[rows[-1] + 1 :])
                self.declared.match(chain[rows[-1]]._replace(rank="column"), column)
                numbers.append(Text(f"inner({chain[rows[-1]].text}, {column.text})"))
                del chain[rows[-1] :]
        parts = [*numbers, self._chain(chain)] if chain else numbers
        if len(parts) == 1:
            return parts[0]
        text = " * ".join(part.within(SIGNED if place else PRODUCT) for place, part in enumerate(parts))
        return parts[-1].like(text, PRODUCT)._replace(is_whole=all(part.is_whole for part in parts))

    def _chain(self, factors: list[Text]) -> Text:
        product = factors[0]
        for factor in factors[1:]:
            if (rank := PRODUCTS.get((product.rank, factor.rank))) is None:
                raise Unread("the shapes in a product do not fit")
            if product.rank == "column":
                product = Text(f"outer({product.text}, {factor.text})", ATOM, rank, product.sizes + factor.sizes)
                continue
            self.declared.unify(product.sizes[-1], factor.sizes[0])
            left, right = (product, factor) if product.rank == "matrix" else (_transposed(factor), product)
            text = f"{left.within(PRODUCT)} * {right.within(SIGNED)}"
            product = Text(text, PRODUCT, rank, product.sizes[:-1] + factor.sizes[1:])
        return product

    def _call(self, node: Node) -> Text:
        if node.name in ("card", "finite"):
            return Text(f"{node.name}({self._set(node.args[0], None)[0]})", is_whole=node.name == "card")
        if node.name == "norm" and node.args[1:] == (INFINITY,):
            return Text(f"norm({self.text(node.args[0]).text}, infinity)")
        is_general = node.name in _ON_MATRICES or node.name in ("transpose", "inner", "norm", "ind", "integrable")
        args = [self.text(arg) if is_general else self._number(arg) for arg in node.args]
        listed = ", ".join(arg.text for arg in args)
        if node.name == "transpose":  # the author's own is kept, even of a transpose
            return _transposed(args[0]._replace(transposes=""))
        if node.name == "integrable":
            return Text(f"integrable[{listed}]", type="Bool")
        if node.name == "inner":
            self.declared.match(*args)
        if node.name in _ON_MATRICES:
            self._square(args[0])
        text = f"{node.name}({listed})"
        if node.name in ("min", "max") and len(args) > 2:
            text = "".join(f"{node.name}({arg.text}, " for arg in args[:-1]) + args[-1].text + ")" * (len(args) - 1)
        return args[0].like(text) if node.name == "inverse" else Text(text, is_whole=node.name in _WHOLE)

    def _moment(self, node: Node) -> Text:
        first, *others = map(self.text, node.args)
        if node.op in ("E", "Pr"):
            text = f"{node.op}[{' | '.join(each.within(1) if others else each.text for each in (first, *others))}]"
            return first.like(text)._replace(is_whole=False) if node.op == "E" else Text(text)
        if first.rank == NUMBER:
            return Text(f"{node.op}[{', '.join(each.text for each in (first, *others))}]")
        second = others[0] if others else first
        return Text(f"Cov[{first.text}, {second.text}]", ATOM, "matrix", first.sizes + second.sizes)

    def _relation(self, node: Node) -> Text:
        left = self.text(node.args[0])
        if node.name == "in":
            return Text(f"{left.within(SUM)} in {self._set(node.args[1], left)[0]}", 1, type="Bool")
        right = self.text(node.args[1])
        self.declared.match(left, right)
        if left.rank != NUMBER and node.name not in ("=", "!="):
            raise Unread("vectors or matrices are compared by size")
        return Text(f"{left.within(SUM)} {node.name} {right.within(SUM)}", 1, type="Bool")

    def _set(self, node: Node, member: Text | None) -> tuple[str, bool]:
        """A set, and whether its members are whole."""
        if node.op == "symbol":
            return self.declared.collection(node, [self.text(arg) for arg in node.args], member)
        if node.op == "everything":
            return self.declared.type_of(member._replace(is_whole=False)) if member else "Real", False
        if node.op == "set":
            members = list(map(self._number, node.args))
            return f"{{{', '.join(each.text for each in members)}}}", all(each.is_whole for each in members)
        if node.op not in ("range", "interval"):
            raise Unread("a number is used as a set")
        low, high = (None if end in (INFINITY, _MINUS_INFINITY) else self._number(end) for end in node.args)
        if (low is None and node.args[0] == INFINITY) or (high is None and node.args[1] != INFINITY):
            raise Unread("a range starts at infinity, or ends at minus infinity")
        if node.op == "interval":
            before, after = "()" if node.name == "open" else "[]"
            text = f"{before + low.text if low else '(-infinity'}, {high.text + after if high else 'infinity)'}"
            return text if low or high else "Real", False
        if low and high:
            ends = (
                end.within(SUM) if end.is_whole else f"{name}({end.text})"
                for end, name in ((low, "ceil"), (high, "floor"))
            )
            return "..".join(ends), True
        if high:
            return f"{{index in Int | index <= {high.text}}}", True
        kind = "Nat" if node.args[0].op == "number" else "Int"
        return kind if not low or node.args[0] == number(0) else f"{{index in {kind} | index >= {low.text}}}", True

    def _binder(self, node: Node) -> Text:
        op, (written, where, inside) = node.op, node.args
        variable = self.declared.variable(written)
        if op in ("deriv", "grad", "differentiable"):
            return self._derivative(node, variable._replace(is_whole=False))
        if op in ("lim", "converges"):
            target = (
                "infinity"
                if where == INFINITY
                else "-infinity"
                if where == _MINUS_INFINITY
                else self._number(where).text
            )
            variable = variable._replace(is_whole=variable.is_whole and where == INFINITY)
            binding = f"in {'Nat' if variable.is_whole else 'Real'} to {target}"
        else:
            is_discrete = op not in ("integral", "integrable") and where.sort != "law"
            domain, is_whole = self._set(where, variable._replace(is_whole=variable.is_whole and is_discrete))
            variable = variable._replace(is_whole=is_whole)
            binding = f"{'~' if where.sort == 'law' else 'in'} {domain}"
        body = _Writer(self.declared, self.bound | {written.name: variable}).text(inside)
        if op == "forall":
            return Text(f"(forall {variable.text} {binding}: {body.text})", type="Bool")
        is_scalar = body.rank == NUMBER and variable.rank == NUMBER
        if op in ("integral", "integrable") and where.sort != "law" and not is_scalar:
            return self._as_mean(
                "E" if op == "integral" else op, variable, None if where.op == "everything" else domain, body
            )
        if op == "prod" and body.rank != NUMBER:
            over = Text(domain, type=f"Set({self.declared.type_of(variable)})")
            return self.declared.operator("product_over", [over, self._function(variable, body)], body)
        if op == "lim" and not is_scalar:
            raise Unread("a limit of vectors or matrices is not read")
        text = f"{'E' if op == 'mean' else op}[{variable.text} {binding}]({body.text})"
        return body.like(text)._replace(is_whole=False)

    def _as_mean(self, op: str, variable: Text, domain: str | None, body: Text) -> Text:
        """The language integrates only numbers over numbers. Any integral is a weighted mean under some law."""
        law, _ = self.declared.collection(Node("symbol", name=f"base_law_{variable.text}", sort="law"), [], variable)
        weight = self.declared.symbol(Node("symbol", name=f"volume_{variable.text}"), [variable])
        weighted = f"{weight.text} * {body.within(SIGNED)}"
        inside = f"if {variable.text} in {domain} then {weighted} else 0" if domain else weighted
        return body.like(f"{op}[{variable.text} ~ {law}]({inside})")._replace(is_whole=False)

    def _function(self, variable: Text, body: Text) -> Text:
        domain, values = self.declared.type_of(variable), self.declared.type_of(body._replace(is_whole=False))
        return Text(f"fun {variable.text} in {domain}: {body.text}", 0, type=f"{domain} -> {values}")

    def _derivative(self, node: Node, variable: Text) -> Text:
        point = self.text(node.args[1])
        self.declared.match(variable, point)
        body = _Writer(self.declared, self.bound | {node.args[0].name: variable}).text(node.args[2])
        function = self._function(variable, body)
        is_known = body.rank == NUMBER and variable.rank != "matrix"
        if node.op == "differentiable":
            return Text(f"differentiable({function.text}, {point.text})" if is_known else "true", type="Bool")
        if is_known:
            return variable.like(f"{'deriv' if variable.rank == NUMBER else 'grad'}({function.text}, {point.text})")
        sizes = body.sizes + variable.sizes
        if len(sizes) > 2:
            raise Unread("the derivative is neither a vector nor a matrix")
        result = Text("", ATOM, "matrix" if len(sizes) == 2 else body.rank, sizes)
        return self.declared.operator("derivative_of", [function, point._replace(is_whole=False)], result)


def _transposed(value: Text) -> Text:
    if value.rank == "matrix":
        text = value.transposes or f"transpose({value.text})"
        return Text(text, ATOM, "matrix", value.sizes[::-1], transposes="" if value.transposes else value.within(ATOM))
    return value._replace(rank=TRANSPOSED[value.rank])
