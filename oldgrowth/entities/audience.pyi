class Audience:
    """Give it to a search for readers, in the memo and under this class.

    Those in `apart` are never put in a company, and if it `is_private` no other player in a crowd is reached.
    All who see the source from `plain_m` or nearer perceive alike. Beyond that, so do those in one direction and
    between the same two of the distances `edges`.
    """

    def __init__(
        self, apart: set[int], is_private: bool, plain_m: float, edges: tuple[float, ...]
    ) -> None: ...
    def take(self, number: int, name: str) -> list[str] | None:
        """Notes that something has reached a reader, and gives the names of its company, if it stands for one."""
