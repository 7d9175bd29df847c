import re
from pathlib import Path

from setuptools import find_packages, setup

# verify/ and data/ are installed inside the package, so that it claims one import name.
BUNDLED = {"refparse.bundle.verify": "verify", "refparse.bundle.data": "data"}
FOLDERS_INSIDE = [
    f"{name}.{folder.name}"
    for name, top in BUNDLED.items()
    for folder in sorted(Path(top).iterdir())
    if folder.is_dir() and not folder.name.startswith(("_", "."))
]

setup(
    name="refparse",
    version=re.findall(r'__version__ = "(.*)"', Path("refparse/__init__.py").read_text("utf-8"))[0],
    description="A reference dependency parser, checked against enumeration",
    long_description=Path("README.md").read_text("utf-8"),
    long_description_content_type="text/markdown",
    license="MIT AND CC-BY-SA-4.0",  # the code, and the bundled model
    python_requires=">=3.11",
    packages=[*find_packages(include=["refparse", "refparse.*"]), *BUNDLED, *FOLDERS_INSIDE],
    package_dir=BUNDLED,
    package_data={
        "": ["*.conllu", "*.html", "*.js", "*.json", "*.md", "*.npz", "*.toml", "*.txt", "*.v", "py.typed"]
    },
    install_requires=["numpy>=2.0", "autograd>=1.7"],
    extras_require={
        "test": ["pytest", "hypothesis", "pytest-xdist"],
        "browser": ["selenium>=4.34", "pypdf"],
        "ud": ["udtools"],
        "build": ["build"],
        "encoder": ["transformers>=4.42", "torch"],
        "examples": ["conllu", "nltk", "scikit-learn", "torch"],
        "lint": ["ruff", "mypy"],
        "mutate": ["cosmic-ray>=8.4", "coverage>=7.10", "pytest>=8", "hypothesis"],
        "plot": ["matplotlib>=3.7"],
        "supar": ["supar>=1.1.4", "opt_einsum"],
        "torch-struct": ["torch-struct>=0.5"],
    },
    entry_points={"console_scripts": ["refparse = refparse.__main__:main"]},
)
