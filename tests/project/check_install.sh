#!/usr/bin/env bash
# Installs a wheel, an sdist or a git URL in a new environment, and uses it away from the checkout.
# Usage: tests/project/check_install.sh PYTHON SOURCE
set -euo pipefail
folder="$(mktemp -d)"
trap 'rm -rf "$folder"' EXIT
"$1" -m venv "$folder/env"
"$folder/env/bin/python" -m pip install -q "$2"
cd "$folder"
PATH="$folder/env/bin:$PATH"
unset PYTHONPATH

python - <<'END'
from importlib.metadata import distributions, files

installed = {each.name for each in distributions()} - {"pip", "setuptools"}
assert installed == {"refparse", "numpy", "autograd"}, installed
tops = {path.parts[0] for path in files("refparse") if not path.parts[0].endswith((".dist-info", ".."))}
assert tops == {"refparse"}, tops
assert {"py.typed", "LICENSE", "README.md"} <= {path.name for path in files("refparse")}
END

set -x
refparse verify --max-length 3 | tail -n 1
echo "The dog sleeps ." | refparse parse --text | grep nsubj
refparse explain "The dog sleeps ." | grep "future reward overruled"
refparse explain "The dog sleeps ." --html | grep -c "<svg\|u003csvg"
python -m refparse.train --model trained --epochs 1
echo "The dog sleeps ." | refparse parse --text --model trained --trace trace.jsonl
refparse audit trace trace.jsonl --model trained
refparse audit best-tree refparse:best_tree --max-length 4
echo "(S (NP (NN it)) (VP (VBZ works)))" | refparse convert --rules ptb-ym - | grep works
