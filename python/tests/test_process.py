"""The package as a guest in a process: imports, threads, signals and the command."""

import os
import re
import signal
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

COMMAND = Path(sysconfig.get_path("scripts")) / "covary"
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and fork")


def python(code, **options):
    done = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, timeout=120, **options
    )
    assert done.returncode == 0, done.stderr
    return done


def on_terminal(arguments, width, height=24):
    import termios

    screen, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (height, width))
    subprocess.run([COMMAND, *arguments], stdout=terminal, stderr=subprocess.DEVNULL, check=True)
    os.write(terminal, b"\0")
    shown = b""
    while not shown.endswith(b"\0"):
        shown += os.read(screen, 1 << 16)
    os.close(screen)
    os.close(terminal)
    return shown[:-1].decode().splitlines()


def test_importing_loads_no_other_package():
    python("import sys, covary; assert not {'numpy', 'pandas', 'polars'} & set(sys.modules)")


def test_pandas_works_without_pyarrow(example):
    python(f"""
import sys
sys.modules["pyarrow"] = None
import covary, pandas
frame = pandas.read_csv({str(example)!r}, parse_dates=["date"], dtype={{"weekday": "category"}})
assert len(covary.scan(frame).to_pandas()) == len(covary.scan(frame.convert_dtypes())) == 102
""")


@posix
def test_ctrl_c_stops_long_work_once_its_progress_shows():
    # Hours of work. The signal comes from a Python thread, which runs only if the lock is released.
    python("""
import io, os, signal, sys, threading, time
import covary, numpy
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.stderr = screen = io.StringIO()
def interrupt():
    while "Scanning [" not in screen.getvalue():
        time.sleep(0.01)
    os.kill(os.getpid(), signal.SIGINT)
threading.Thread(target=interrupt, daemon=True).start()
try:
    covary.scan(numpy.random.default_rng(0).random((50, 200_000)), progress=True)
    sys.exit(1)
except KeyboardInterrupt:
    assert screen.getvalue().endswith(" \\r")
""")


@posix
def test_a_forked_child_can_use_threads_too(example):
    python(f"""
import multiprocessing, covary
covary.scan({str(example)!r})
with multiprocessing.get_context("fork").Pool(1) as pool:
    assert pool.apply(covary.scan, [{str(example)!r}]).tested == 102
""")


def test_the_wheel_installs_the_command(example):
    done = subprocess.run(
        [COMMAND, "scan", example, "--format", "csv"], capture_output=True, text=True
    )
    assert (done.returncode, len(done.stdout.splitlines())) == (0, 103)
    done = subprocess.run([COMMAND, "scan", "absent.csv"], capture_output=True, text=True)
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)


@posix
def test_ctrl_c_ends_the_command_without_a_traceback():
    def listen():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([COMMAND, "scan", "-"], preexec_fn=listen, **pipes) as child:
        # More than a pipe holds, so the command is under way when this returns.
        child.stdin.write(b"1,2\n" * 500_000)
        child.stdin.flush()
        child.send_signal(signal.SIGINT)
        assert (child.wait(60), child.stderr.read()) == (-signal.SIGINT, b"")


@posix
@pytest.mark.parametrize("command", [["scan"], ["matrix", "--measure", "dcor"]])
@pytest.mark.parametrize("width", [60, 80, 140])
def test_a_table_fits_the_terminal(example, command, width):
    lines = on_terminal([*command, example], width)
    assert 10 <= len(lines) < 24
    assert max(map(len, lines)) <= width


@posix
def test_long_names_take_a_line_each(example, tmp_path):
    header, body = example.read_text().split("\n", 1)
    names = [f"daily {name} on record" for name in header.split(",")]
    (tmp_path / "long.csv").write_text(",".join(names) + "\n" + body)
    lines = on_terminal(["scan", tmp_path / "long.csv"], 80, 44)
    assert 30 < len(lines) < 44
    assert all(any(name in line for name in names) for line in lines[2:])


def test_the_manuals_examples_run(example):
    root = example.parents[1]
    blocks = re.findall(
        r"```python\n(.*?)```", (root / "docs" / "python.md").read_text("utf-8"), re.S
    )
    assert blocks
    python("".join(blocks), cwd=root)
