"""Small corpora cut from the demo, and running the workflow on them."""

import csv
import shutil
import subprocess
import sys

import yaml

from emaflow.core.resources import DEMO_CORPUS

NO_REPORT = "--until=summarise"
QUICK = {
    "initial_passes": 1,
    "monophone_passes": 1,
    "context_passes": 1,
    "dependent_passes": 1,
    "network_effort": 0.02,
}


def copy_demo(root, count):
    """The first `count` utterances, of which the last three are the test set."""
    names = [f"sim_{number:04d}" for number in range(1, count + 1)]
    for folder, suffix in (("audio", "flac"), ("ema", "ema"), ("labels", "lab")):
        (root / folder).mkdir(parents=True)
        for name in names:
            shutil.copy(DEMO_CORPUS / folder / f"{name}.{suffix}", root / folder)
    (root / "test.txt").write_text("\n".join(names[-3:]))
    return root


def plain_phones(root, symbols=None):
    """Reduce the labels to untimed phones, some of them respelt."""
    for path in (root / "labels").iterdir():
        phones = [line.split("-", 1)[1].split("+", 1)[0] for line in path.read_text().splitlines()]
        path.write_text("\n".join((symbols or {}).get(phone, phone) for phone in phones), encoding="utf-8")
    return root


def write_config(corpus, out, conditions, /, **settings):
    config = {"corpus": {"root": str(corpus)}, "out": str(out), "run": list(conditions), "engine": "builtin"}
    path = out.with_name(f"{out.name}.yaml")
    path.write_text(yaml.safe_dump(config | {"training": QUICK, "degraded_recordings": 1} | settings))
    return path


def command(config, *options):
    return [sys.executable, "-m", "emaflow", "run", "--config", str(config), *options]


def run(config, *options, succeeds=True):
    """What the run printed."""
    done = subprocess.run(
        command(config, *options), stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    assert (done.returncode == 0) == succeeds, done.stdout
    return done.stdout


def table(path):
    with path.open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def scores(out):
    return {row["condition"]: float(row["rmse_mm"]) for row in table(out / "summary.tsv")}


def contents(folder):
    files = (path for path in folder.rglob("[!.]*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}
