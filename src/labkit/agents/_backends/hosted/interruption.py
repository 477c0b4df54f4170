"""Put off Ctrl-C, which could otherwise fall between paying for a reply and saving it."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def deferred_interruption() -> Iterator[Callable[[], bool]]:
    """Raise the first Ctrl-C when the block ends, and a second at once.

    Gives a function that says whether there has been one. A program's own handler is left alone.
    """
    pressed = False

    def note(*_: object) -> None:
        # It takes no lock, since the code that it interrupts may hold it.
        nonlocal pressed
        if pressed:
            raise KeyboardInterrupt
        pressed = True

    on_main = threading.current_thread() is threading.main_thread()
    if ours := on_main and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, note)
    try:
        yield lambda: pressed
    finally:
        if ours:
            signal.signal(signal.SIGINT, signal.default_int_handler)
    if pressed:
        raise KeyboardInterrupt
