"""Builds the Cython modules. Everything else about the package is in pyproject.toml."""

from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

# A .py file is compiled if a .pxd beside it gives its C types.
typed = [path.with_suffix(".py") for path in Path("oldgrowth").rglob("*.pxd")]
sources = sorted([*Path("oldgrowth").rglob("*.pyx"), *filter(Path.exists, typed)])


def extension(path: Path) -> Extension:
    # Most of the code only calls Python's own, and gains nothing from the level that takes thrice as long to build.
    level = "-O2" if path.stem in ("quadtree", "table", "scatter", "regions") else "-O1"
    return Extension(".".join(path.with_suffix("").parts), [str(path)], extra_compile_args=["-g0", level])


setup(
    ext_modules=cythonize(
        [extension(path) for path in sources],
        build_dir="build/cython",
        compiler_directives={"language_level": 3, "cdivision": True, "annotation_typing": False},
    ),
    options={"build_ext": {"parallel": 2}},
)
