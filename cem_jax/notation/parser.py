"""The grammar of formulas, by recursive descent. Precedence is Python's. Nothing is ever executed."""

import difflib
from fractions import Fraction

from cem_jax import limits
from cem_jax.errors import InputError
from cem_jax.notation import constants, vocabulary
from cem_jax.notation.invariants import INVARIANTS
from cem_jax.notation.patterns import parse_pattern
from cem_jax.notation.records import Call, Comparison, Expression
from cem_jax.notation.tokens import Token, mistake, tokenize

_COMPARISONS = ("<", "<=", "==", "!=", ">=", ">")
# Each opening bracket, with its closing one and the function that the pair stands for.
_BRACKETS = {"(": (")", ""), "{": ("}", ""), "⌊": ("⌋", "floor"), "⌈": ("⌉", "ceil")}
_TOO_DEEP = f"the formula nests more than {limits.CLAIM_DEPTH} operations deep."
_TOO_LARGE = f"this number is too large or too long; the limit is {constants.LARGEST:.0e}."


def parse_expression(text: str) -> Expression:
    """A formula with no comparison, such as `edges - n`."""
    parser = _Parser(text)
    expression = parser.sum()
    parser.finish("an objective takes no comparison.")
    return expression


def parse_comparison(text: str) -> Comparison:
    """Two formulas and one of `< <= == != >= >` between them."""
    parser = _Parser(text)
    left = parser.sum()
    operator = parser.take(*_COMPARISONS)
    if not operator:
        raise parser.expected(f"an operator or a comparison ({' '.join(_COMPARISONS)})")
    right = parser.sum()
    parser.finish("only one comparison is allowed.")
    return Comparison(left, operator.text, right, text.strip())


class _Parser:
    def __init__(self, text: str):
        self.text = text
        self.tokens = tokenize(text)
        self.index = 0
        self.nesting = 0
        self.variables: tuple[str, ...] = ()
        # The index of the token after the latest `^x` or `√x`, where an unwritten product is ambiguous.
        self.open_ended = -1

    @property
    def next(self) -> Token:
        return self.tokens[self.index]

    def take(self, *symbols: str) -> Token | None:
        token = self.next
        if token.text not in symbols:
            return None
        self.index += 1
        return token

    def error(self, token: Token, cause: str) -> InputError:
        return mistake(self.text, token.position, cause)

    def expected(self, what: str) -> InputError:
        if self.next.text == "[":
            return self.error(self.next, "[x] is the floor in older papers; write floor(x), or (x) to group.")
        found = "the end" if self.next.kind == "end" else repr(self.next.text[:30])
        return self.error(self.next, f"expected {what}, found {found}.")

    def close(self, bracket: str) -> None:
        if not self.take(bracket):
            raise self.expected(repr(bracket))

    def finish(self, on_comparison: str) -> None:
        if self.next.text in _COMPARISONS:
            raise self.error(self.next, on_comparison)
        if self.next.kind != "end":
            raise self.expected("an operator or the end")

    def call(self, token: Token, name: str, *args: Expression) -> Expression:
        call = Call(name, args)
        if _depth(call) > limits.CLAIM_DEPTH:
            raise self.error(token, _TOO_DEEP)
        try:
            return constants.fold(call)
        except OverflowError:
            raise self.error(token, _TOO_LARGE) from None
        except ZeroDivisionError:
            raise self.error(token, "division by zero.") from None

    def number(self, token: Token) -> Fraction:
        try:
            return constants.read_number(token.text)
        except OverflowError:
            raise self.error(token, _TOO_LARGE) from None

    def sum(self) -> Expression:
        left = self.product()
        while token := self.take("+", "-"):
            left = self.call(token, token.text, left, self.product())
        return left

    def product(self) -> Expression:
        left, name = self.factor(), "*"
        while True:
            token = self.next
            if self.take("*", "/"):
                name = token.text
            elif token.kind not in ("name", "copies") and token.text not in ("√", *_BRACKETS):
                return left
            elif name == "/" or self.index == self.open_ended:
                # Papers mean 1/(2n) by 1/2n as often as n/2, and a wrong guess would refute another claim.
                raise self.error(token, "a product without * is ambiguous here; add * or brackets.")
            left = self.call(token, name, left, self.factor())

    def factor(self) -> Expression:
        self.nesting += 1
        if self.nesting > limits.CLAIM_DEPTH:
            raise self.error(self.next, _TOO_DEEP)
        if token := self.take("+", "-"):
            value = self.factor() if token.text == "+" else self.call(token, "neg", self.factor())
        elif token := self.take("√"):
            value = self.call(token, "sqrt", self.operand())
        else:
            value = self.atom()
            if (token := self.next).kind == "superscript":
                self.index += 1
                value = self.call(token, "**", value, self.number(token))
            elif self.take("**"):
                value = self.call(token, "**", value, self.operand())
        self.nesting -= 1
        return value

    def operand(self) -> Expression:
        """What follows `^` or `√`."""
        value = self.factor()
        if self.tokens[self.index - 1].kind != "symbol":
            self.open_ended = self.index
        return value

    def atom(self) -> Expression:
        token = self.next
        if self.take(*_BRACKETS):
            closing, function = _BRACKETS[token.text]
            value = self.sum()
            self.close(closing)
            return self.call(token, function, value) if function else value
        if token.kind not in ("number", "copies", "name"):
            raise self.expected("a number, a name or '('")
        self.index += 1
        if token.kind == "number":
            return self.number(token)
        if token.kind == "copies":
            try:
                return parse_pattern(token.text.partition("(")[2][:-1].strip())
            except InputError as error:
                raise self.error(token, str(error)) from None
        self.check_name(token)
        if token.text in vocabulary.BARE_NAMES:
            return Call(token.text)
        if not self.take("("):
            raise self.expected(f"'(' after {token.text}")
        outer = self.variables
        if token.text in vocabulary.AGGREGATES:
            self.variables = vocabulary.variables_of(token.text)
        args = [self.sum()]
        while self.take(","):
            args.append(self.sum())
        self.close(")")
        self.variables = outer
        self.check_arguments(token, args)
        return self.call(token, token.text, *args)

    def check_name(self, token: Token) -> None:
        name = token.text
        if name == "copies":
            raise self.error(token, "copies takes one graph name in brackets, as in copies(C4).")
        if name not in vocabulary.NAMES:
            nearest = difflib.get_close_matches(name.lower(), vocabulary.NAMES, n=1, cutoff=0.5)
            hint = f"Did you mean {nearest[0]}?" if nearest else "docs/claims.md lists the names."
            raise self.error(token, f"unknown name {name[:40]!r}. {hint}")
        if name in vocabulary.VARIABLES and name not in self.variables:
            homes = ", ".join(home for home in vocabulary.AGGREGATES if name in vocabulary.variables_of(home))
            hint = " The number of edges is called edges." if name == "m" and not self.variables else ""
            raise self.error(token, f"{name} has a meaning only directly inside {homes}.{hint}")
        if name in INVARIANTS and name in vocabulary.BARE_NAMES and len(name) > 1 and self.next.text == "(":
            raise self.error(token, f"{name} takes no argument; for a product, write *.")

    def check_arguments(self, token: Token, args: list[Expression]) -> None:
        name, first = token.text, args[0]
        if name in vocabulary.EXTREMES:
            if len(args) < 2:
                raise self.error(token, f"{name} takes two or more arguments; see also vertex_{name}.")
        elif len(args) > 1:
            raise self.error(token, f"{name} takes one argument.")
        elif (
            name in INVARIANTS
            and INVARIANTS[name].first
            and isinstance(first, Fraction)
            and (not first or first % 1)
        ):
            raise self.error(token, "eigenvalues count from 1, the largest, or from -1, the smallest.")


def _depth(expression: Expression) -> int:
    return 1 + max(map(_depth, expression.args), default=0) if isinstance(expression, Call) else 1
