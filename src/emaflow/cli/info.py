"""`emaflow info`."""

import json
from argparse import Namespace

import yaml

from emaflow.system.info import describe
from emaflow.system.model import load_model


def main(options: Namespace) -> None:
    facts = json.loads(json.dumps(describe(load_model(options.model))))  # YAML has no tuples
    print(yaml.safe_dump(facts, allow_unicode=True, sort_keys=False, default_flow_style=False), end="")
