"""Expands the author's macros and settles TeX's conditionals. It only rewrites tokens, within limits."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from operator import eq, gt, lt

from verifier.documents.model import Problem
from verifier.documents.sources import limits
from verifier.documents.sources.definitions import DEFINERS, Macro
from verifier.documents.sources.files import Refusal
from verifier.documents.sources.layout import STRUCTURE
from verifier.documents.sources.tokens import REFERENCES, Stream, Token, spelled

_NO_CONDITIONALS = (r"\iff", r"\ifthenelse", r"\iftoggle", r"\ifbool", r"\ifstrempty", r"\ifblank", r"\ifdef")
_COMPARISONS = {"=": eq, "<": lt, ">": gt}


class _Runaway(Exception):
    pass


class Expander(Stream):
    """A stream whose `next` gives only tokens that the author has not defined."""

    def __init__(self, problems: list[Problem]) -> None:
        super().__init__()
        self._problems = problems
        self._macros: dict[str, Macro] = {}
        self._switches = {r"\iftrue": True, r"\iffalse": False}
        self._hidden: list[dict[str, Macro]] = []  # for each open group, the outer meanings of what it redefined
        self._call: Token | None = None  # the macro in the file's own text that is being expanded
        self._behind = 0  # how many tokens wait behind what it expanded to
        self._in_call = self._in_all = self._nesting = 0
        self._primitives: dict[str, Callable[[Token], object]] = {
            **dict.fromkeys(DEFINERS, self._define),
            r"\let": self._let,
            r"\newif": self._new_switch,
            r"\else": lambda token: self._skip_branch(token, r"\fi"),
            r"\csname": self._named_command,
            r"\expandafter": self._expand_after,
            **dict.fromkeys((r"\fi", r"\relax", r"\xspace", r"\protect", r"\global", r"\long"), lambda _: None),
        }

    def next(self) -> Token | None:
        while token := self.take():
            if token.text[0] != "\\":
                if token.text in "{}":
                    self.group(opens=token.text == "{")
                return token
            if self._call is None or len(self.waiting) < self._behind:
                self._call, self._behind, self._in_call = token, len(self.waiting), 0
            try:
                if not self._expand(token):
                    return token
            except _Runaway:
                return self._give_up(self._call)
        return None

    @contextmanager
    def apart(self, tokens: Sequence[Token]) -> Iterator[None]:
        """Inside the block the stream holds only these tokens, so nothing in them can swallow what waits."""
        outer = self.waiting, self._call, self._behind
        self.waiting, self._call = list(reversed(tokens)), None
        yield
        self.waiting, self._call, self._behind = outer

    def expanded(self, tokens: Sequence[Token]) -> list[Token]:
        with self.apart(tokens):
            return list(iter(self.next, None))

    def group(self, *, opens: bool) -> None:
        if opens:
            self._hidden.append({})
        elif self._hidden:
            self._macros |= self._hidden.pop()

    def _give_up(self, call: Token) -> Token:
        message = f"{call.text} expands without end (the limit is {limits.CALL_TOKENS:,} tokens for one use)"
        self._problems.append(Problem(call.place, message))
        del self.waiting[self._behind :]
        self._macros.pop(call.text, None)
        self._call, self._nesting = None, 0
        return call

    def _expand(self, token: Token) -> bool:
        """Expands the token by one step, if it can be."""
        name = token.text
        if name in (r"\begin", r"\end") and self.peek() == "{":
            name += f"{{{spelled(self.argument())}}}"
            if name not in self._macros:
                last = self.latest or token
                self.push([token._replace(text=name, end=max(last.end, token.end), is_final=True)])
                return True
        if token.is_final:
            return False
        if name in self._macros:
            self._substitute(token, self._macros[name])
        elif name in self._primitives:
            self._primitives[name](token)
        elif self._is_conditional(name):
            if not self._holds(name):
                self._skip_branch(token, r"\else")
        else:
            return False
        return True

    def _substitute(self, call: Token, macro: Macro) -> None:
        self.latest = call
        if macro.is_delimiter:
            self.skip("*")
            self.optional()
        for text in macro.opening:
            self.skip(text)
        arguments: dict[str, Sequence[Token]] = {}
        for number, parameter in enumerate(macro.parameters, 1):
            if parameter.default is None:
                arguments[f"#{number}"] = self.until(parameter.closing) if parameter.closing else self.argument()
            else:
                given = self.optional()
                arguments[f"#{number}"] = [call.saying(t.text) for t in parameter.default] if given is None else given
        last = self.latest if self.latest.source is call.source else call
        start, end = min(call.start, last.start), max(call.end, last.end)
        self._behind = min(self._behind, len(self.waiting))
        self._charge(call, 1 + sum(len(arguments.get(token.text, "1")) for token in macro.body))
        for token in reversed(macro.body):
            if token.text in arguments:
                self.push(arguments[token.text])
            elif token.text[0] != "%":
                text = token.text[1:] if token.text.startswith("##") else token.text
                self.waiting.append(Token(text, call.source, start, end, False, token.is_final))

    def _charge(self, call: Token, tokens: int) -> None:
        self._in_call += tokens
        self._in_all += min(tokens, limits.CALL_TOKENS)
        if self._in_all > limits.EXPANDED_TOKENS:
            raise Refusal(call.place, f"the macros expand to too much (the limit is {limits.EXPANDED_TOKENS:,} tokens)")
        if self._in_call > limits.CALL_TOKENS or self._nesting > limits.MACRO_NESTING:
            raise _Runaway

    def _define(self, definer: Token) -> None:
        for name, macro in DEFINERS[definer.text](self):
            if definer.text in (r"\edef", r"\xdef") and any(token.text == name for token in macro.body):
                continue  # it builds on its old meaning, and would seem to call itself
            if definer.text != r"\providecommand" or name not in self._macros:
                self._set(name, macro)

    def _set(self, name: str, macro: Macro) -> None:
        if name in STRUCTURE or name in REFERENCES or name in self._primitives:
            return
        if "@" in name or any("@" in token.text[1:] for token in macro.body):  # LaTeX's insides change only the looks
            return
        if self._hidden and name in self._macros:
            self._hidden[-1].setdefault(name, self._macros[name])
        self._macros[name] = macro

    def _let(self, _: Token) -> None:
        name = self.single()
        self.skip("=")
        if name and (meaning := self.single()):
            if meaning.text in (r"\relax", r"\undefined"):
                self._macros.pop(name.text, None)
            elif meaning.text in self._switches:
                self._switches[name.text] = self._switches[meaning.text]
            else:
                self._set(name.text, self._macros.get(meaning.text) or Macro([meaning._replace(is_final=True)]))

    def _new_switch(self, _: Token) -> None:
        name = spelled(self.argument())
        self._switches[name] = False
        self._primitives[rf"\{name[3:]}true"] = lambda _: self._switches.update({name: True})
        self._primitives[rf"\{name[3:]}false"] = lambda _: self._switches.update({name: False})

    def _expand_next(self, cause: Token) -> Token | None:
        """Expands the next token by one step, or takes and returns it if it cannot be."""
        self._nesting += 1
        self._charge(cause, 1)
        token = self.take()
        if token and token.text not in DEFINERS and self._expand(token):
            token = None
        self._nesting -= 1
        return token

    def _expand_after(self, token: Token) -> None:
        first = self.single()
        while self.waiting and self.waiting[-1].text == " ":
            self.take()
        self._behind = min(self._behind, max(len(self.waiting) - 1, 0))
        second = self._expand_next(token)
        self.push([each for each in (first, second) if each])

    def _named_command(self, token: Token) -> None:
        name = ""
        while self.waiting and not self.skip(r"\endcsname"):
            name += piece.text.strip() if (piece := self._expand_next(token)) else ""
        self._behind = min(self._behind, len(self.waiting))
        self.push([token.saying(f"\\{name}")])

    def _is_conditional(self, name: str) -> bool:
        return name.startswith(r"\if") and name not in _NO_CONDITIONALS and name not in self._macros

    def _holds(self, name: str) -> bool:
        """A test that is not known takes its first branch."""
        if name == r"\ifdefined":
            return spelled(self.argument()) in self._macros
        if name in (r"\if", r"\ifx"):
            return self._meaning(self.single()) == self._meaning(self.single())
        if name == r"\ifnum":
            test = ""
            while not re.fullmatch(r"\d+[=<>]\d", test) and len(test) < 20 and self.waiting:
                test += self._meaning(self.single()) or "?"
                if not re.fullmatch(r"\d+[=<>]?\d*", test):
                    return True
            while self.waiting and self.waiting[-1].text.isdecimal() and len(test) < 20:
                test += self._meaning(self.take())
            parts = re.fullmatch(r"(\d{1,20})([=<>])(\d{1,20})", test)
            return not parts or bool(_COMPARISONS[parts[2]](int(parts[1]), int(parts[3])))
        return self._switches.get(name, True)

    def _meaning(self, token: Token | None) -> str:
        if token and token.text in self._macros:
            return spelled(self._macros[token.text].body)
        return "" if token is None or token.text[0] == "\\" else token.text

    def _skip_branch(self, opening: Token, closing: str) -> None:
        depth = 0
        while (token := self.take()) and (depth or token.text not in (closing, r"\fi")):
            if token.text == r"\newif":
                self.single()
            depth += self._is_conditional(token.text) - (token.text == r"\fi")
        if token is None and opening.source.name.endswith(".tex"):
            self._problems.append(Problem(opening.place, rf"{opening.text} has no \fi, so the rest was passed over"))
        self._behind = min(self._behind, len(self.waiting))
