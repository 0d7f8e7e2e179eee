"""Builds the Cython modules. Everything else about the package is in pyproject.toml."""

from Cython.Build import cythonize
from setuptools import setup

setup(
    ext_modules=cythonize(
        "oldgrowth/**/*.pyx",
        build_dir="build/cython",
        compiler_directives={"language_level": 3, "cdivision": True},
    ),
    options={"build_ext": {"parallel": 2}},
)
