"""Result files that the harnesses themselves wrote, on the toy tasks in ``toys/``.

``pytest -m harness tests/logs`` installs each one's newest release, runs the toys again and tests
what comes out. With ``LABKIT_KEEP_LOGS=1`` that also replaces the copies in ``files/``.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from labkit.logs._harnesses.inspect_ai import zipfile

collect_ignore = ["toys"]
HERE = Path(__file__).parent
TOYS = {
    "inspect-ai": "inspect_toy.py",
    "lm-eval": "lm_eval_toy.py",
    "pytest": "pytest_toy.py",
    "promptfoo": "promptfoo_toy.yaml",
    "swebench": "swe_bench_toy.py",
    "terminal-bench": "terminal_bench_toy.py",
    "harbor": "harbor_toy.py",
}
NEED_NEWER_PYTHON = {"terminal-bench", "harbor"}


def run_toy(harness, folder):
    toy = Path(shutil.copy(HERE / "toys" / TOYS[harness], folder)).name
    if harness == "promptfoo":
        flags = f"eval -c {toy} --repeat 2 --no-cache --no-share -o out/results.json"
        settings = {"CONFIG_DIR": "state", "DISABLE_TELEMETRY": "1", "FAILED_TEST_EXIT_CODE": "0"}
        env = os.environ | {f"PROMPTFOO_{name}": value for name, value in settings.items()}
        subprocess.run(
            ["npx", "-y", "promptfoo@latest", *flags.split()], cwd=folder, env=env, check=True
        )
    else:
        python = folder / "env/bin/python"
        base = sys.executable
        if harness in NEED_NEWER_PYTHON and sys.version_info < (3, 12):
            base = shutil.which("python3.13") or pytest.skip(f"{harness} needs python3.13.")
        subprocess.run([base, "-m", "venv", folder / "env"], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", harness], check=True)
        # Importing LiteLLM, as Terminal-Bench does, would otherwise fetch a list of prices.
        env = os.environ | {"LITELLM_LOCAL_MODEL_COST_MAP": "True"}
        subprocess.run([python, toy], cwd=folder, env=env, check=True)


def keep(made, target, local_paths):
    """Copy a toy's output, without the paths of the computer that made it."""

    def clean(data):
        for path in local_paths:
            data = data.replace(str(path).encode(), b".")
        return data

    shutil.rmtree(target, ignore_errors=True)
    for path in shutil.copytree(made, target).rglob("*.*"):
        if path.suffix == ".eval":
            with zipfile.ZipFile(path) as archive:
                members = {info: archive.read(info) for info in archive.infolist()}
            with zipfile.ZipFile(path, "w") as archive:
                for info, data in members.items():
                    archive.writestr(info, clean(data))
        else:
            path.write_bytes(clean(path.read_bytes()))


@pytest.fixture(scope="session", params=["kept", pytest.param("newest", marks=pytest.mark.harness)])
def written_by(request, tmp_path_factory):
    """Give the folder of what a harness wrote."""
    made = {}

    def folder_of(harness):
        if request.param == "kept":
            return HERE / "files" / harness
        if harness not in made:
            made[harness] = folder = tmp_path_factory.mktemp(harness)
            run_toy(harness, folder)
            if os.environ.get("LABKIT_KEEP_LOGS"):
                keep(
                    folder / "out", HERE / "files" / harness, [folder, sys.base_prefix, Path.home()]
                )
        return made[harness] / "out"

    return folder_of


@pytest.fixture
def kept():
    """Find a kept file by a pattern."""
    return lambda pattern: min((HERE / "files").glob(pattern))


@pytest.fixture
def saved(tmp_path):
    """Write a document as JSON."""

    def save(name, document):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(json.dumps(document))
        return tmp_path / name

    return save
