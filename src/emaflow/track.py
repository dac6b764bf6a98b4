"""The public name of the record that `write_viewer` takes."""

from emaflow.core.track import Track

__all__ = ["Track"]
