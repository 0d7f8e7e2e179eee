class Quadtrees:
    """Has a C interface only; `Table` is its Python face."""
