"""Leaves a function that only compiled code calls as LLVM's text, for its callers to link in.

Numba would optimise each such function with all that it calls, and make machine code of it that nothing runs.
So a helper three calls deep was built four times. This way only the kernel that Python calls is built.
"""

from types import SimpleNamespace
from typing import Any

from numba.core import codegen, compiler


class _Unbuilt(codegen.JITCodeLibrary):
    # There is no machine code to give Python's objects to.
    codegen: Any = SimpleNamespace(set_env=lambda *_: None)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class ForLinking(compiler.Compiler):
    """A `pipeline_class` for `numba.njit`."""

    def compile_extra(self, function: Any) -> Any:
        self.state.library = _Unbuilt(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)
