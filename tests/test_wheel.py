import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def run(*command):
    finished = subprocess.run(command, capture_output=True, text=True)
    assert finished.returncode == 0, finished.stdout + finished.stderr
    return finished.stdout


def test_the_demo_runs_from_a_wheel_installed_outside_the_checkout(tmp_path):
    for name in run("git", "-C", ROOT, "ls-files", "-z").split("\0")[:-1]:
        (tmp_path / "source" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, tmp_path / "source" / name)
    run(sys.executable, "-m", "build", "--wheel", "--outdir", "dist", "source")
    shutil.rmtree("source")

    venv.create("env", symlinks=True)
    python = tmp_path / "env/bin/python"
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", "--no-index", *Path("dist").iterdir())
    # A folder that a .pth file names lends its packages, but its own .pth files, the editable srldb's too, are not run.
    (packages,) = tmp_path.glob("env/lib/*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))

    assert run(python, "-c", "import srldb; print(srldb.__file__)").startswith(str(packages))
    assert "Run 1: demo:1 on sample-dev" in run(python.with_name("srldb"), "demo")
