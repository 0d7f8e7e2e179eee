"""Has a C interface only; `Table.scatter` is its Python face."""
