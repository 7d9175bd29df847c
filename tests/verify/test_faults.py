import ast
import subprocess

import pytest
from refparse.bundle.verify.faults import FAULTS, Fault, catchers, report_on_a_copy
from refparse.bundle.verify.harness.runner import chosen

SWAPPED = Fault("", "charts/eisner.py", "f.diagonal(-width)", "f.diagonal(width)", "charts-eisner")


@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: fault.name)
def test_each_fault_still_has_its_one_place_in_the_source(fault):
    assert ast.dump(ast.parse(fault.planted())) != ast.dump(
        ast.parse(fault._replace(new=fault.old).planted())
    )
    assert chosen([fault.claims])


def test_a_pattern_that_is_not_unique_is_refused():
    with pytest.raises(LookupError, match="not once"):
        SWAPPED._replace(old="width").planted()


def test_a_wrong_answer_is_caught_at_its_smallest_length():
    assert catchers(SWAPPED) == {"charts-eisner": 2}


@pytest.mark.parametrize("new", ["f.diagonal(0 - width)", "no_such_name", "(("])
def test_a_harmless_change_or_a_crash_is_not_caught(new):
    assert catchers(SWAPPED._replace(new=new)) == {}


def test_the_repeat_command_runs_the_copy_that_failed(tmp_path, pytestconfig):
    (folder := tmp_path / "a copy").mkdir()
    (entry,) = report_on_a_copy(SWAPPED, str(folder))
    command, sound_copy = entry["counterexample"]["command"], pytestconfig.rootpath
    run = subprocess.run(f"{command} --jobs 1", shell=True, cwd=sound_copy, capture_output=True, text=True)
    assert run.returncode == 1
    assert run.stdout.startswith(f"Checked the code in {folder.resolve() / 'refparse'}\n\nFAULTS (1 of 1")
