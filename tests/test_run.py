"""When run.py installs, and from where. Every CI run is also a real first install."""

import importlib.util
import os
import shutil
import subprocess
import sys
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest

from autograder.course import ROOT


def load(checkout):
    spec = importlib.util.spec_from_file_location("run", checkout / "run.py")
    script = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(script)
    return script


@pytest.fixture
def checkout(tmp_path):
    folder = tmp_path / "my course"
    folder.mkdir()
    for name in ("run.py", "pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, folder)
    return folder


@pytest.fixture
def run(monkeypatch):
    """Runs the script with its programs stood in for, and lists what it started."""

    def run(checkout, *words, pip=0, refusing=(), machine=("linux", "x86_64")):
        script, steps = load(checkout), []

        def pretend(command, **_):
            if command[2] == "venv":
                shutil.rmtree(script.VENV, ignore_errors=True)
                script.PYTHON.parent.mkdir(parents=True)
                script.PYTHON.touch()
                steps.append("venv")
            elif "-e" in command:
                steps.append("pip" if "constraints.txt" in command else "ranges")
                if pip == "interrupted":
                    raise KeyboardInterrupt
            refused = any(word.startswith(refusing) for word in command)
            return subprocess.CompletedProcess(
                command, refused or (pip and "-e" in command)
            )

        script.pip_settings = dict
        script.byte_compile = lambda meanwhile: None
        script.sys = SimpleNamespace(**vars(sys) | {"platform": machine[0]})
        monkeypatch.setattr("platform.machine", lambda: machine[1])
        script.subprocess = SimpleNamespace(**vars(subprocess))
        script.subprocess.run = pretend
        script.subprocess.call = lambda command, **_: steps.append(command[2:])
        monkeypatch.setattr("signal.signal", lambda *_: None)
        script.main(list(words))
        return steps

    return run


def test_it_installs_once_and_passes_other_words_on(run, checkout):
    assert run(checkout) == ["venv", "pip", ["overfit_cli", "lab"]]
    assert run(checkout, "progress", "a b") == [["overfit_cli", "progress", "a b"]]


def test_tensorboard_is_added_only_to_read_its_files(run, checkout):
    run(checkout)
    assert "pip" not in run(checkout, "diagnose", "metrics.csv")
    assert "pip" in run(checkout, "diagnose", str(checkout))
    assert "pip" not in run(checkout, "diagnose", "events.out.tfevents.1")


def test_the_test_tools_are_added_once_when_needed(run, checkout):
    run(checkout)
    assert run(checkout, "test") == ["pip", ["pytest", "-n", "auto"]]
    assert len(run(checkout, "test") + run(checkout)) == 2


@pytest.mark.parametrize("earlier", [[], ["lab"], ["book"]])
def test_an_interrupted_install_starts_afresh(run, checkout, earlier):
    for word in earlier:
        run(checkout, word)
    with pytest.raises(SystemExit, match="Run this again"):
        run(checkout, "test", pip="interrupted")
    assert run(checkout, *earlier)[:2] == ["venv", "pip"]


def test_a_failed_first_install_is_tried_again(run, checkout):
    with pytest.raises(SystemExit, match="Run this again"):
        run(checkout, pip=1)
    assert run(checkout)[:2] == ["venv", "pip"]


def test_an_extra_that_cannot_be_fetched_leaves_the_lessons_usable(run, checkout):
    run(checkout)
    with pytest.raises(SystemExit, match="Run this again"):
        run(checkout, "book", pip=1)
    assert run(checkout) == [["overfit_cli", "lab"]]
    assert run(checkout, "book")[0] == "pip"


@pytest.mark.parametrize("file", ["pyproject.toml", "constraints.txt"])
def test_changed_dependencies_are_installed(run, checkout, file):
    run(checkout)
    (checkout / file).write_bytes(b"# changed\n" + (checkout / file).read_bytes())
    assert "pip" in run(checkout)


def test_a_moved_folder_is_installed_again(run, checkout):
    run(checkout)
    moved = Path(shutil.move(checkout, checkout.with_name("elsewhere")))
    assert run(moved)[:2] == ["venv", "pip"]


def test_the_ranges_are_used_where_the_tested_versions_do_not_fit(run, checkout):
    steps = run(checkout, refusing="constraints.txt")
    assert steps == ["venv", "pip", "ranges", ["overfit_cli", "lab"]]


def test_a_python_that_pytorch_lacks_is_told_what_will_work(run, checkout):
    with pytest.raises(SystemExit, match=r"Python from 3\.11 to"):
        run(checkout, refusing="torch")


def test_an_intel_mac_is_told_before_anything_is_installed(run, checkout):
    with pytest.raises(SystemExit, match="conda env create"):
        run(checkout, machine=("darwin", "x86_64"))
    assert not (checkout / ".venv").exists()


@pytest.mark.parametrize("meanwhile", [True, False])
def test_only_lab_goes_ahead_of_the_byte_compiling(checkout, meanwhile):
    script, started = load(checkout), []
    script.PYTHON = sys.executable
    script.VENV.mkdir()
    (script.VENV / "module.py").touch()

    def start(*command, **options):
        started.append(subprocess.Popen(*command, **options))
        return started[0]

    script.subprocess = SimpleNamespace(**vars(subprocess) | {"Popen": start})
    script.byte_compile(meanwhile=meanwhile)
    assert (started[0].returncode is None) == meanwhile
    started[0].wait()
    assert list(script.VENV.rglob("module.*.pyc"))


def add_wheel(index, name, version):
    (index / name).mkdir(parents=True, exist_ok=True)
    info = f"{name}-{version}.dist-info"
    file = index / name / f"{name}-{version}-py3-none-any.whl"
    with zipfile.ZipFile(file, "w") as wheel:
        metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
        wheel.writestr(f"{info}/METADATA", metadata)
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr(f"{info}/RECORD", "")


@pytest.fixture
def indexes(tmp_path):
    """The address of a server on loopback with package indexes below it."""
    add_wheel(tmp_path / "usual", "uv", "99")
    for version in ("2.13.0", "2.14.0"):
        add_wheel(tmp_path / "usual", "torch", version)
        add_wheel(tmp_path / "cpu", "torch", f"{version}+cpu")
    add_wheel(tmp_path / "own", "torch", "2.13.0+own")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def closed_address():
    handler = SimpleHTTPRequestHandler
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        return f"http://127.0.0.1:{server.server_port}"


@pytest.fixture
def install_pytorch(checkout, indexes, tmp_path, monkeypatch):
    """Runs the real installers, and returns which one installed which version."""
    pytest.importorskip("pip")
    pytest.importorskip("uv")
    for name in [name for name in os.environ if name.startswith("PIP_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_DISABLE_PIP_VERSION_CHECK", "1")
    monkeypatch.setenv("PIP_NO_CACHE_DIR", "1")
    monkeypatch.setenv("PIP_INDEX_URL", f"{indexes}/usual")

    def install_pytorch(cpu_index=f"{indexes}/cpu", tested="2.13.0", **settings):
        for name, value in settings.items():
            monkeypatch.setenv(f"PIP_{name.upper()}", value)
        (checkout / "constraints.txt").write_text(f"torch=={tested}")
        script = load(checkout)
        script.PYTHON, script.CPU_INDEX = sys.executable, cpu_index
        # The index on loopback stands for the default one, so it is not the user's.
        script.OWN_SOURCES.remove("index-url")
        installer = script.Installer()
        installer.command += ["--target", str(tmp_path / "target")]
        assert installer.install_pytorch()
        (found,) = (tmp_path / "target").glob("torch-*")
        return installer.command[0], found.stem.removeprefix("torch-")

    return install_pytorch


on_linux = pytest.mark.skipif(
    sys.platform != "linux", reason="others have no GPU build"
)


@on_linux
def test_pytorch_comes_from_the_cpu_index(install_pytorch):
    assert install_pytorch() == ("uv", "2.13.0+cpu")


@on_linux
def test_a_setting_that_uv_would_ignore_leaves_the_install_to_pip(install_pytorch):
    assert install_pytorch(prefer_binary="1") == ("pip", "2.13.0+cpu")


@on_linux
def test_without_the_tested_version_it_is_still_the_cpu_build(install_pytorch):
    assert install_pytorch(tested="2.12.0") == ("uv", "2.14.0+cpu")


def test_an_unreachable_cpu_index_is_passed_over(install_pytorch, closed_address):
    assert install_pytorch(closed_address) == ("uv", "2.13.0")


def test_a_user_s_wheel_folder_is_used_and_not_the_cpu_index(install_pytorch, tmp_path):
    folder = str(tmp_path / "own/torch")
    assert install_pytorch(find_links=folder) == ("uv", "2.13.0+own")
