"""End a decoder's process when it hangs."""

import signal


def set_deadline(seconds: float) -> None:
    """SIGALRM has no handler, so the kernel ends this process: even in native code, even as an orphan."""
    signal.setitimer(signal.ITIMER_REAL, seconds)
