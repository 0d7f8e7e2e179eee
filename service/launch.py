"""Where the `oldgrowth` command starts."""

import gc

from service.garbage import tune_garbage_collection


def main() -> int:
    """Collecting while the libraries load finds nothing, and takes a quarter of a short command's time."""
    gc.disable()
    from service import cli

    return cli.main(on_loaded=_start_collecting)


def _start_collecting() -> None:
    tune_garbage_collection()
    gc.enable()
