"""Runs a solution and its test in this process, for a limited time."""

import random
import signal


def failure(source, test, seconds=0.5):
    """The error that they end with, or None."""

    def give_up(*_):
        raise TimeoutError

    random.seed(0)
    signal.signal(signal.SIGVTALRM, give_up)
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
        scope = {}
        exec(source, scope)
        exec(test, scope)
        return None
    except Exception as error:
        return error
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
