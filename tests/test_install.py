"""What users install works alone: outside the checkout, with no training libraries."""

import shutil
import subprocess
import venv

import pytest


@pytest.fixture(scope="module")
def repository(root, tmp_path_factory):
    """The working tree as a fresh repository, so that uncommitted changes are tested too."""
    folder = tmp_path_factory.mktemp("source") / "ppg-sdk"
    shutil.copytree(root, folder, ignore=shutil.ignore_patterns(".git", ".venv*", "build", "runs"))
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Snapshot"]):
        subprocess.run([*git, *arguments], check=True, capture_output=True)
    return folder


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_a_clean_install_runs_the_demo(command, repository, tmp_path, route):
    target = f"git+file://{repository}"
    if route == "wheel":  # by way of the source distribution
        command("python", "-m", "build", repository, "--outdir", tmp_path)
        [target] = tmp_path.glob("*.whl")
    venv.create(tmp_path / "env", with_pip=True)
    programs = tmp_path / "env" / "bin"
    command(programs / "pip", "install", target)

    installed = command(programs / "pip", "freeze").stdout
    assert "torch" not in installed
    assert "scipy" not in installed
    assert " af " in command(programs / "ppg", "demo", cwd=tmp_path).stdout
    for extra, arguments in (
        ("plot", ["ppg", "demo", "--plot", "out.png"]),
        ("files", ["ppg", "analyze", "record.hea"]),
        ("train", ["ppg-train", "evaluate", "--data", "."]),
        ("train", ["ppg-export", "bundle", ".", "--data", ".", "--out", "."]),
        ("bench", ["bench", "run"]),
    ):
        done = command(programs / arguments[0], *arguments[1:], cwd=tmp_path, status=2)
        assert f"'.[{extra}]'" in done.stderr
