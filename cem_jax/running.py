"""Runs searches one after another, and sees to it that nothing they find is lost."""

import contextlib
import signal
import threading
import time
from collections.abc import Iterator

from cem_jax.engine import hosts
from cem_jax.engine.driver import Search
from cem_jax.files.folder import Folder
from cem_jax.progress import Progress
from cem_jax.results import Result

_CHECKPOINT_EVERY = 3.0  # seconds, or longer where that would take over a hundredth of the time


class Interrupted(KeyboardInterrupt):
    """Ctrl-C or SIGTERM stopped the run, after saving. `results` ends with the best so far."""

    def __init__(self, results: list[Result], signal_number: int):
        super().__init__()
        self.results, self.signal_number = results, signal_number


@contextlib.contextmanager
def _signals() -> Iterator[list[int]]:
    """Notes the first signal, so that a turn and its writes can finish. A second acts as it would have."""
    received: list[int] = []
    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()

    def restore() -> None:
        for number, handler in before.items():
            signal.signal(number, handler or signal.SIG_DFL)

    def note(number: int, _: object) -> None:
        received.append(number)
        restore()

    before = {number: signal.signal(number, note) for number in numbers}
    try:
        yield received
    finally:
        restore()


def run_all(
    searches: Iterator[Search], folder: Folder | None, progress: Progress, pictures: bool
) -> list[Result]:
    """`folder` is None where there is none, and on every host but the first."""
    results: list[Result] = []
    saving = hosts.greatest(folder is not None)[0] > 0
    with _signals() as received:
        for search in searches:
            key = (search.problem.name, search.seed)
            earlier, witnesses, checkpoint = hosts.from_leader(
                lambda key=key: folder.recall(key) if folder else (None, [], None)  # type: ignore[misc]
            )
            if not earlier or checkpoint:
                search.replay(witnesses)
            if checkpoint:
                search.load(*checkpoint)
            over = search.finished or search.budget()[0] >= 1
            if earlier and (not checkpoint or (over and earlier.generations >= search.generations)):
                result = earlier
            else:
                stop = _run(search, folder, saving, progress, received)
                result = search.result(
                    search.finished or search.budget()[1] if not stop else "it was interrupted"
                )
                if stop:
                    progress.say(str(result))
                    raise Interrupted([*results, result], stop)
                if folder:
                    folder.add_result(result, final=bool(search.finished))
            results.append(result)
            progress.say(str(result))
            if folder and pictures:
                folder.draw(result, again=result is not earlier)
            if stop := int(hosts.greatest(max(received, default=0))[0]):
                raise Interrupted(results, stop)
    return results


def _run(search: Search, folder: Folder | None, saving: bool, progress: Progress, received: list[int]) -> int:
    """Runs one search to its end, and returns 0, or to a signal, and returns its number."""
    due = time.monotonic() + _CHECKPOINT_EVERY
    over, stop = bool(search.finished) or search.budget()[0] >= 1, 0.0
    while not (over or stop):
        witnesses = search.advance()
        for witness in witnesses if folder else ():
            folder.add_witness(witness)  # type: ignore[union-attr]
        progress.update(search)
        if witnesses and not search.finished:
            progress.say(f"{witnesses[-1].headline} (n={witnesses[-1].n}, {witnesses[-1].seconds:.2f} s)")
        clocks = (search.seconds, max(received, default=0), time.monotonic() >= due)
        search.seconds, stop, checkpoint_due = hosts.greatest(*clocks)
        over = bool(search.finished) or search.budget()[0] >= 1
        if saving and not search.finished and (checkpoint_due or over or stop):
            start = time.monotonic()
            checkpoint = search.save()
            if folder:
                folder.save_checkpoint((search.problem.name, search.seed), checkpoint)
            due = time.monotonic() + max(_CHECKPOINT_EVERY, 100 * (time.monotonic() - start))
    return 0 if over else int(stop)
