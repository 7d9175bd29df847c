"""Targets in a process of their own, which may hang, die or flood its pipes."""

import os
import shlex
import signal
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path

from refparse.auditing.cases.calls import CRASH, EXCEPTION, TIMEOUT, Call, Reply
from refparse.auditing.settings import Settings
from refparse.auditing.targets import adapters
from refparse.auditing.targets.function import LONGEST_WAIT, Target, timed_out
from refparse.auditing.targets.protocol import header, line_of, reply_of, request_of
from refparse.runtime.errors import InputError

LONGEST_REPLY = 1 << 26  # bytes
KEPT_OF_STDERR = 1500  # bytes
# A Python target's process runs this. It is given the source that defines `target`, and refparse's home.
_WORKER = """\
import sys
sys.path.append(sys.argv.pop())
from refparse.auditing.targets.function import serve
serve(sys.argv.pop())
"""
# How a saved test, and that process, load FILE.py:function.
_FROM_FILE = """\
import importlib.util
import sys
from operator import attrgetter
from pathlib import Path

path = Path({location}).resolve()
sys.path.insert(0, str(path.parent))
spec = importlib.util.spec_from_file_location("audited" if path.stem in sys.modules else path.stem, path)
module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(module)
target = attrgetter({name!r})(module)
"""
# How a saved test calls a program. Each call runs it afresh, on all the requests so far.
_FROM_PROGRAM = """\
import json
import subprocess
from pathlib import Path

command = [{command}]
sent = []


def target(*arguments):
    words = max(map(len, arguments[0])) - 1 if np.ndim(arguments[0][0]) else len(arguments[0])
    sent.append({header!r} | {{"id": len(sent) + 1, "words": words}} | dict(zip({names!r}, arguments)))
    lines = [json.dumps(each, separators=(",", ":"), default=np.ndarray.tolist) for each in sent]
    text = "\\n".join(lines).replace("-Infinity", '"-inf"').replace("NaN", '"nan"') + "\\n"
    done = subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, timeout={timeout!r})
    replies = [json.loads(line) for line in done.stdout.splitlines() if line.strip()]
    assert [reply["id"] for reply in replies] == [each["id"] for each in sent]
    if replies[-1].get("error"):
        raise RuntimeError(replies[-1]["error"])
    return replies[-1]["answer"]
"""


def _location(file: str, folder: Path | None) -> str:
    """Source for a file's path, which still holds when the user's project is moved or cloned.

    It is relative to the saved test in `folder`, or with no folder, to the current directory.
    """
    start = (folder or Path()).resolve()
    path = Path(file).parent.resolve() / Path(file).name  # the file itself may be a link that must stay one
    if os.path.commonpath([start, path]) == path.anchor:  # such as /usr/bin/python3, outside any project
        return repr(str(path))
    relative = os.path.relpath(path, start)
    if folder is None:
        return repr(os.path.join(os.curdir, relative))
    return f"Path(__file__).resolve().parent / {relative!r}"


class ChildProcess:
    """One run of a command that answers each line with a line."""

    def __init__(self, command: list[str], environment: Mapping[str, str]) -> None:
        self.printed = tempfile.TemporaryFile("a+b", 0)  # noqa: SIM115
        try:
            self.process = subprocess.Popen(
                command,
                env=environment,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self.printed,
                start_new_session=True,  # so that whatever it starts can be ended with it
            )
        except OSError as error:
            self.printed.close()
            raise InputError(f"cannot run {command[0]}: {error.strerror}") from None
        self.thread = ThreadPoolExecutor(1)  # which alone uses the pipes, since they can block for ever

    def exchange(self, request: str, number: int, timeout: float) -> Reply:
        """Sends a request, and waits for the reply of this number."""
        reply = self._reply(request, number, min(timeout, LONGEST_WAIT))
        if reply.failure:
            size = self.printed.seek(0, os.SEEK_END)
            self.printed.seek(max(0, size - KEPT_OF_STDERR))
            reply = reply._replace(printed=self.printed.read(KEPT_OF_STDERR).decode(errors="replace"))
        self.printed.truncate(0)
        return reply

    def _reply(self, request: str, number: int, timeout: float) -> Reply:
        pending = self.thread.submit(self._converse, request.encode())
        wait([pending], timeout)
        if pending.done() and pending.result():
            return reply_of(pending.result().decode(errors="replace").strip(), number)
        try:  # if its output has ended, it is likely to be on its way out
            status = self.process.wait(timeout if pending.done() else 0)
        except subprocess.TimeoutExpired:
            return timed_out(timeout)
        ending = f"killed by signal {-status}" if status < 0 else f"it exited with status {status}"
        return Reply(failure=CRASH, detail=f"no reply: {ending}")

    def _converse(self, request: bytes) -> bytes:
        """The next line that is not blank, or nothing if the output ends."""
        assert self.process.stdin and self.process.stdout
        with suppress(BrokenPipeError):  # its exit status will say why
            self.process.stdin.write(request)
            self.process.stdin.flush()
        while True:
            line = self.process.stdout.readline(LONGEST_REPLY)
            if not line.isspace():
                return line

    def end(self, grace: float) -> None:
        """Closes its input, gives it `grace` seconds to exit, and then kills all that it started."""
        assert self.process.stdin and self.process.stdout
        self.thread.submit(self.process.stdin.close)
        self.thread.submit(self.process.stdout.close)
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(grace)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        self.thread.shutdown(wait=False)
        self.printed.close()


class Program(Target):
    """`--program COMMAND`."""

    advice_on_first_silence = "; does it flush its output after each line?"

    def __init__(self, name: str, settings: Settings, environment: Mapping[str, str]) -> None:
        self.name = name
        self.settings = settings
        self.environment = environment
        self.command = self.words_of_command()
        self.child: ChildProcess | None = None
        self.asked = 0  # of this child

    def words_of_command(self) -> list[str]:
        try:
            words = shlex.split(self.name)
        except ValueError as error:
            raise InputError(f"--program {self.name!r}: {error}") from None
        if not words or not words[0]:
            raise InputError("--program is empty")
        return words

    def source(self, folder: Path | None = None) -> str:
        program, *arguments = self.command
        words = [_location(program, folder) if os.sep in program else repr(program)]
        words += [_location(word, folder) if os.path.exists(word) else repr(word) for word in arguments]
        return _FROM_PROGRAM.format(
            command=", ".join(words),
            header=header(0, self.last_call._replace(family="pytest"), self.settings),
            names=list(self.last_call.arguments(self.settings)),
            timeout=min(self.settings.timeout, LONGEST_WAIT),
        )

    def start(self) -> None:
        if not self.child:
            self.child = ChildProcess(self.command, self.environment)
            self.asked = 0

    def ask(self, call: Call, timeout: float) -> Reply:
        self.start()
        assert self.child
        self.asked += 1
        self.last_call = call
        is_first = self.asked == 1  # and may have to compile a kernel
        request = line_of(request_of(self.asked, call, self.settings))
        reply = self.child.exchange(request, self.asked, 2 * timeout if is_first else timeout)
        if reply.failure not in (None, EXCEPTION):
            self.stop(grace=0)
        if reply.failure == TIMEOUT and is_first:
            return reply._replace(detail=reply.detail + self.advice_on_first_silence)
        return reply

    def stop(self, grace: float = 0.5) -> None:
        if self.child:
            self.child.end(grace)
            self.child = None


class Worker(Program):
    """`FILE.py:function`, `package.module:function` or an adapter, loaded as a saved test loads it."""

    advice_on_first_silence = ""

    def words_of_command(self) -> list[str]:
        refparse_home = Path(__file__).parents[3]
        return [sys.executable, "-u", "-c", _WORKER, self.source(), str(refparse_home)]

    def source(self, folder: Path | None = None) -> str:
        if self.name in adapters.ADAPTERS:
            return adapters.source(self.name, self.settings)
        place, _, name = self.name.rpartition(":")
        if not place or not name:
            raise InputError(
                f"TARGET is {self.name!r}, not FILE.py:function, package.module:function, "
                f"{' or '.join(adapters.ADAPTERS)}; to run a program, give --program COMMAND"
            )
        if not place.endswith(".py"):
            return f"import pkgutil\n\ntarget = pkgutil.resolve_name({self.name!r})\n"
        if not os.path.isfile(place):
            raise InputError(f"{place}: no such file")
        return _FROM_FILE.format(location=_location(place, folder), name=name)

    def start(self) -> None:
        if self.child:
            return
        super().start()
        assert self.child
        loading = self.child.exchange("", 0, 4 * max(self.settings.timeout, Settings.timeout))
        if loading.failure:
            self.stop(grace=0)
            advice = f"; install {self.name}" if self.name in adapters.ADAPTERS else ""
            raise InputError(f"cannot load {self.name}: {' '.join(loading.detail.split())}{advice}")
