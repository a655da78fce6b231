import json
import os
import subprocess
import sys
import zipfile

from benchmarks.served import Server
from epistudio import HOME


def test_a_wheel_runs_from_another_folder(tmp_path, visit):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=HOME, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site := tmp_path / "site")

    def python(*arguments):
        return subprocess.check_output(
            [sys.executable, *arguments], cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(site)}, text=True
        )

    home = python("-c", "from epistudio import HOME; print(HOME)").strip()
    assert home.startswith(str(site))
    fitted = python("-m", "epistudio", "fit", f"{home}/sample_data/air_conditioning.csv", "--json")
    assert json.loads(fitted)["groups"][0]["n"] == 12
    with Server(tmp_path, PYTHONPATH=str(site)) as server:
        assert "1 h: Epi-spline" in visit(server.url).traces()
