"""What `make data`, `make reproduce`, `make ptb`, `make ctb`, `make ungreedy` and `make english` run."""

from refparse.cli import use_one_thread

use_one_thread()  # now, since the recipes import NumPy at once
