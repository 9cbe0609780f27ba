"""The grammar of formulas, by recursive descent. Precedence is Python's. Nothing is ever executed."""

from collections.abc import Mapping
from fractions import Fraction

from cem_jax import limits
from cem_jax.errors import InputError
from cem_jax.functions import Function
from cem_jax.notation import constants, signatures, vocabulary
from cem_jax.notation.invariants import INVARIANTS
from cem_jax.notation.names import unknown_name_hint
from cem_jax.notation.patterns import parse_pattern
from cem_jax.notation.printing import show
from cem_jax.notation.records import Call, Comparison, Expression, Own
from cem_jax.notation.tokens import ARROWS, Token, mistake, tokenize
from cem_jax.notation.vocabulary import COMPARISONS

# Each opening bracket, with its closing one and the function that the pair stands for.
_BRACKETS = {"(": (")", ""), "{": ("}", ""), "⌊": ("⌋", "floor"), "⌈": ("⌉", "ceil"), "|": ("|", "abs")}
_NO_ARGUMENT = "{} takes no argument; for a product, write *."
_IMPLICATION = "for 'a implies b', claim b subject to a, or write `not a or b`. 'At least' is >=."
_UNCLEAR_MOD = "mod could be a congruence here; write (a - b) % k == 0 for one, and % for a remainder."
_TOO_DEEP = f"the formula nests more than {limits.CLAIM_DEPTH} operations deep."
_TOO_LARGE = f"this number is too large or too long; the limit is {constants.LARGEST:.0e}."


def parse_expression(text: str, invariants: Mapping[str, Function] = {}) -> Expression:
    """A number, such as `edges - n`. `invariants` are the user's own."""
    parser = _Parser(text, invariants)
    expression = parser.sum()
    if parser.next.text in (*COMPARISONS, "and", "or"):
        raise parser.error(parser.next, "an objective takes no comparison.")
    return parser.finish(expression)


def parse_formula(text: str, invariants: Mapping[str, Function] = {}) -> Expression:
    """A number, or a condition, which is worth 1 or 0."""
    parser = _Parser(text, invariants)
    return parser.finish(parser.formula())


def parse_comparison(text: str, invariants: Mapping[str, Function] = {}) -> Comparison:
    """A condition, such as `edges <= 3*n - 6` or `not is_planar`."""
    parser = _Parser(text, invariants)
    condition = signatures.as_condition(parser.formula())
    if condition is None:
        raise parser.expected(f"an operator or a comparison ({' '.join(COMPARISONS)})")
    return as_comparison(parser.finish(condition), text.strip())


def as_comparison(condition: Expression, text: str) -> Comparison:
    match condition:
        case Call(operator, (left, right)) if operator in COMPARISONS:
            return Comparison(left, operator, right, text)
        case Call("not", (denied,)):
            return Comparison(denied, "==", Fraction(0), text)
    return Comparison(condition, "==", Fraction(1), text)


class _Parser:
    def __init__(self, text: str, invariants: Mapping[str, Function]):
        self.text = text
        self.tokens = tokenize(text)
        self.index = 0
        self.nesting = 0
        self.variables: tuple[str, ...] = ()
        # The names that the vocabulary lacks: the user's invariants, and the indices of open `for_all`s.
        self.defined: dict[str, Expression] = {
            name: Own(name, function=own) for name, own in invariants.items()
        }
        self.closing = ""  # the bracket that closes the innermost open one
        # The place of the token after the latest `^x`, `√x` or `|x|`, where a product needs its *.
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
        if self.next.text in ARROWS:
            return self.error(self.next, _IMPLICATION)
        found = "the end" if self.next.kind == "end" else repr(self.next.text[:30])
        return self.error(self.next, f"expected {what}, found {found}.")

    def close(self, bracket: str) -> None:
        if not self.take(bracket):
            raise self.expected(repr(bracket))

    def finish(self, expression: Expression) -> Expression:
        if self.next.kind != "end":
            raise self.expected("an operator or the end")
        if vocabulary.is_set(expression):
            raise self.error(self.tokens[0], signatures.SET_FOR_NUMBER)
        return expression

    def call(self, token: Token, name: str, *args: Expression) -> Expression:
        try:
            call = signatures.checked_call(name, args)
        except InputError as error:
            raise self.error(token, str(error)) from None
        if _depth(call) > limits.CLAIM_DEPTH:
            raise self.error(token, _TOO_DEEP)
        try:
            return constants.fold(call)
        except OverflowError:
            raise self.error(token, _TOO_LARGE) from None
        except ZeroDivisionError:
            raise self.error(token, "division by zero.") from None

    def number(self, token: Token) -> Fraction:
        if any(letter in token.text and letter in self.defined for letter in "eE"):
            raise self.error(token, "this is ambiguous while e is a name; add *, or write the number out.")
        try:
            return constants.read_number(token.text)
        except OverflowError:
            raise self.error(token, _TOO_LARGE) from None

    def formula(self) -> Expression:
        """Clauses, joined by `and` and `or`. One method reads both, to spare Python's stack."""
        start, alternatives = self.next, [[self.clause()]]
        while token := self.take("and", "or"):
            if token.text == "or":
                alternatives.append([])
            alternatives[-1].append(self.clause())
        return self.join(start, "or", [self.join(start, "and", clauses) for clauses in alternatives])

    def join(self, token: Token, connective: str, parts: list[Expression]) -> Expression:
        if len(parts) == 1:
            return parts[0]
        flat = (inner for part in parts for inner in vocabulary.joined_by(connective, part))
        return self.call(token, connective, *flat)

    def clause(self) -> Expression:
        """A sum or a chain of comparisons, after any number of `not`s."""
        start, denials, links = self.next, 0, []
        while self.take("not"):
            denials += 1
        value = self.sum()
        while token := self.take(*COMPARISONS):
            left, value = value, self.sum(after_equals=token.text in ("==", "!="))
            links.append(self.call(token, token.text, left, value))
        if len(links) > 1 and signatures.is_unclear_chain(links):
            raise self.error(start, "this chain of comparisons is ambiguous; add brackets or `and`.")
        if links:
            value = self.join(start, "and", links)
        # A chain holds its middle twice, so chains within chains could double the formula again and again.
        if len(links) > 1 and len(list(vocabulary.parts(value))) > 2 * limits.CLAIM_LENGTH:
            raise self.error(start, "too many chains of comparisons lie within each other.")
        for _ in range(denials):
            value = self.call(start, "not", value)
        return value

    def sum(self, after_equals: bool = False) -> Expression:
        # On paper, the mod of `n = 1 mod 4` or `n + 1 mod 2` reaches further back than a % does.
        left = self.product(allow_mod=not after_equals)
        while token := self.take("+", "-"):
            left = self.call(token, token.text, left, self.product(allow_mod=False))
        return left

    def product(self, allow_mod: bool) -> Expression:
        left, name = self.factor(), "*"
        while True:
            token = self.next
            if token.text == "mod" and not allow_mod:
                raise self.error(token, _UNCLEAR_MOD)
            if written := self.take("*", "/", "%", "mod"):
                name = "%" if token.text == "mod" else token.text
            elif token.text == self.closing or not _starts_factor(token):
                return left
            elif name != "*" or self.index == self.open_ended:
                # Papers mean 1/(2n) by 1/2n as often as n/2, and a wrong guess would refute another claim.
                raise self.error(token, "a product without * is ambiguous here; add * or brackets.")
            right = self.factor()
            if not written and vocabulary.is_condition(right):  # as in `edges <= 3n - 6 (n >= 3)`
                raise self.error(token, "a hypothesis goes in subject_to; to multiply by it, write *.")
            left = self.call(token, name, left, right)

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
            return self.bracketed(token)
        if token.kind not in ("number", "copies", "name"):
            raise self.expected("a number, a name or '('")
        self.index += 1
        if token.kind == "number":
            return self.number(token)
        if token.kind == "copies":
            return self.copies(token)
        if token.text in self.defined:
            if isinstance(self.defined[token.text], Own) and self.next.text == "(":
                raise self.error(token, _NO_ARGUMENT.format(token.text))
            return self.defined[token.text]
        self.check_name(token)
        if token.text in vocabulary.BARE_NAMES:
            return Call(token.text)
        return self.call(token, token.text, *self.arguments(token.text))

    def bracketed(self, opening: Token) -> Expression:
        outer = self.closing
        self.closing, function = _BRACKETS[opening.text]
        value = self.formula()
        self.close(self.closing)
        self.closing = outer
        if opening.text == "|":
            self.open_ended = self.index  # or `|a - 2|b| + c|` would be read as |a - 2| b |c|
            function = "count" if vocabulary.is_set(value) else function
        return self.call(opening, function, value) if function else value

    def copies(self, token: Token) -> Expression:
        try:
            pattern = parse_pattern(token.text.partition("(")[2][:-1].strip())
        except InputError as error:
            raise self.error(token, str(error)) from None
        return Call("induced_copies", (pattern,)) if token.text.lower().startswith("induced") else pattern

    def arguments(self, name: str) -> list[Expression]:
        if not self.take("("):
            raise self.expected(f"'(' after {name}")
        outer = self.variables, self.defined, self.closing
        self.closing = ")"
        args = [self.new_index()] if name == "for_all" else []
        while not args or self.take(","):
            self.variables = vocabulary.variables_in(name, len(args), outer[0])
            if name == "for_all" and len(args) == 3:
                self.defined = self.defined | {show(args[0]): args[0]}
            args.append(self.formula())
        self.close(")")
        self.variables, self.defined, self.closing = outer
        return args

    def new_index(self) -> Expression:
        token = self.next
        if token.kind != "name" or token.text in vocabulary.NAMES or token.text in self.defined:
            raise self.expected("a name that is not in use, as in for_all(k, 1, n, ...)")
        self.index += 1
        return Call("$" + token.text)

    def check_name(self, token: Token) -> None:
        name = token.text
        if name in ("copies", "induced_copies"):
            raise self.error(token, f"{name} takes one graph name in brackets, as in {name}(C4).")
        if name in ("if", "then", "implies", "iff"):
            raise self.error(token, _IMPLICATION)
        if name not in vocabulary.NAMES:
            hint = unknown_name_hint(name, self.defined)
            raise self.error(token, f"unknown name {name[:40]!r}. {hint}")
        if name in vocabulary.VARIABLES and name not in self.variables:
            homes = ", ".join(home for home in vocabulary.BINDERS if name in vocabulary.variables_of(home))
            hint = " The number of edges is called edges." if name == "m" and not self.variables else ""
            raise self.error(token, f"{name} has a meaning only directly inside {homes}.{hint}")
        if name in INVARIANTS and name in vocabulary.BARE_NAMES and len(name) > 1 and self.next.text == "(":
            raise self.error(token, _NO_ARGUMENT.format(name))


def _starts_factor(token: Token) -> bool:
    return token.kind in ("name", "copies") or token.text in ("√", *_BRACKETS)


def _depth(expression: Expression) -> int:
    return 1 + max(map(_depth, expression.args), default=0) if isinstance(expression, Call) else 1
