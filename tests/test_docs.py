"""The README's first example and the tutorial run as pasted, and every link leads somewhere."""

import os
import re
import subprocess

import pytest

from ppg_sdk import __version__


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def test_the_readmes_python_runs(command, root, tmp_path):
    script = "".join(blocks(root / "README.md", "python"))
    assert " ok 7" in command("python", "-c", script, cwd=tmp_path).stdout


@pytest.mark.parametrize("name", ["api", "alarms", "spo2", "analysis"])
def test_a_pages_python_runs(command, root, tmp_path, name):
    first = blocks(root / "docs" / f"{name}.md", "python")[0]
    assert command("python", "-c", first, cwd=tmp_path).stdout.strip() not in ("", "None")


def test_the_tutorial_runs_from_top_to_bottom(command, programs, root, tmp_path):
    page = root / "docs" / "tutorial.md"
    printed = command("python", "-c", "".join(blocks(page, "python")), cwd=tmp_path).stdout
    assert printed.endswith("".join(blocks(page, "text")))
    [analyze] = [block for block in blocks(page, "sh") if "ppg analyze" in block]
    path = {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}
    subprocess.run(["sh", "-e", "-c", analyze], cwd=tmp_path, env=os.environ | path, check=True)
    assert "heart_rate_bpm" in (tmp_path / "readings.csv").read_text()


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_to_a_file_and_a_heading(root):
    for page in [*root.glob("*.md"), *root.glob("docs/*.md")]:
        for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            linked = page.parent / target if target else page
            if not linked.exists() or (anchor and anchor not in anchors(linked)):
                pytest.fail(f"{page.name} links to {target}#{anchor}")


def test_the_changelog_starts_with_this_version(root):
    assert re.search(r"^## (.*)", (root / "CHANGELOG.md").read_text(), re.M)[1] == __version__
