"""What a search asks of the GPU: round trips to the host in a step, the peak of memory, and graphs a second.

python scripts/accelerator.py "conj=41, n=20, method='local'"

The argument holds options of `search`. A step is one move of every walker, or one generation of the networks.
"""

import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple
from unittest import mock

import jax
import numpy as np
from measuring import row

import cem_jax
from cem_jax import backend
from cem_jax.programs import Devices

SECONDS = 5


class Loop(NamedTuple):
    """A compiled loop of walkers or of networks, with the arguments of its first call."""

    name: str
    program: Any
    own: tuple
    shared: tuple

    def run(self, steps: int) -> None:
        if self.name == "chunk":  # which uses up its state, so it gets a copy
            own, shared = jax.device_get(self.own), (*self.shared[:2], np.int32(steps), *self.shared[3:])
        else:
            own, shared = self.own, (np.array([0, steps], np.int32), *self.shared[1:])
        jax.block_until_ready(self.program(own, shared))

    def peak_bytes(self) -> int:
        """By XLA's own analysis."""
        sizes = self.program.memory_analysis()
        kept = sizes.argument_size_in_bytes + sizes.output_size_in_bytes - sizes.alias_size_in_bytes
        return kept + sizes.temp_size_in_bytes

    def round_trips(self) -> float:
        return (self._copies_to_host(3) - self._copies_to_host(1)) / 2

    def _copies_to_host(self, steps: int) -> int:
        options = jax.profiler.ProfileOptions()
        options.python_tracer_level = 0
        with tempfile.TemporaryDirectory() as folder:
            with jax.profiler.trace(folder, profiler_options=options):
                self.run(steps)
            profile = jax.profiler.ProfileData.from_file(str(next(Path(folder).rglob("*.xplane.pb"))))
        streams = (line for plane in profile.planes for line in plane.lines if "Stream" in line.name)
        return sum("MemcpyD2H" in event.name for stream in streams for event in stream.events)


class Compiled(Exception):
    """Ends a search, and carries its Loop."""


def first_loop(options: dict[str, Any]) -> Loop:
    """That the search compiles for the accelerator."""
    compile_program = Devices.program

    def program(devices: Devices, function: Any, static: tuple, own: tuple, shared: tuple, **how: Any) -> Any:
        compiled = compile_program(devices, function, static, own, shared, **how)
        if devices.wide and function.__name__ in ("fused_steps", "chunk"):
            raise Compiled(Loop(function.__name__, compiled, own, shared))
        return compiled

    with mock.patch.object(Devices, "program", program):
        try:
            cem_jax.search(**options, stop_on_find=False, quiet=True)
        except Compiled as caught:
            return caught.args[0]
    sys.exit("This search leaves the accelerator out.")


def rate(options: dict[str, Any]) -> float:
    """Of the whole search, the host's part included."""
    result = cem_jax.search(**options, stop_on_find=False, quiet=True, time_limit=SECONDS).to_json()
    return result["evaluations"] / result["seconds"]


def report(case: str, options: dict[str, Any], loop: Loop) -> None:
    row(f"`{case}`", f"{loop.round_trips():g}", f"{loop.peak_bytes() / 2**20:,.0f}", f"{rate(options):,.0f}")


if __name__ == "__main__":
    if not backend.fastest().wide:
        sys.exit("JAX sees no accelerator.")
    given = eval(f"dict({sys.argv[1]})")
    report(sys.argv[1], given, first_loop(given))
