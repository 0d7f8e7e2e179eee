"""Old history outside Postgres: files in a folder or an object store, and the list of them that Postgres keeps.

Only `parquet` needs the `archive` extra as it is imported, so the others import it late.
"""

from importlib import import_module

from eventstore.errors import StoreError


class ArchiveError(StoreError):
    """The archive cannot be reached or written, or a library that it needs is not installed."""


class NoArchive(ArchiveError):
    """The store answers, but the folder or the bucket is not there."""


def require(*libraries: str) -> None:
    for name in libraries:
        try:
            import_module(name)
        except ImportError:
            raise ArchiveError(
                f"this needs {name}; install Oldgrowth with its `archive` extra, as with "
                "pip install '.[archive]' in a checkout, or 'FILE.whl[archive]'"
            ) from None
