"""Builds the Cython modules. Everything else about the package is in pyproject.toml."""

from Cython.Build import cythonize
from setuptools import Extension, setup

setup(
    ext_modules=cythonize(
        Extension("*", ["oldgrowth/**/*.pyx"], extra_compile_args=["-g0"]),
        build_dir="build/cython",
        compiler_directives={"language_level": 3, "cdivision": True},
    ),
    options={"build_ext": {"parallel": 2}},
)
