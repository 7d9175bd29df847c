"""What `make data`, `make ptb` and `make ctb` run."""

from refparse.cli import use_one_thread

use_one_thread()  # now, since the recipes import NumPy at once
