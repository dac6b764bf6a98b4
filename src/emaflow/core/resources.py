"""Where the workflow, its config and the demo corpus are, in a checkout and in a wheel."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
ROOT = PACKAGE / "_bundle" if (PACKAGE / "_bundle").is_dir() else PACKAGE.parents[1]
CONFIG = ROOT / "config"
SCHEMAS = ROOT / "workflow" / "schemas"
HTK_TEMPLATES = ROOT / "htk_templates"
DEMO_CORPUS = PACKAGE / "demo"
