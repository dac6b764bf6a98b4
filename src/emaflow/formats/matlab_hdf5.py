"""MATLAB's v7.3 files, which are HDF5, as the values that SciPy gives for the older ones."""

import io
from typing import Any

import numpy as np

from emaflow.formats.reading import MAX_FILE_BYTES

HEADER_BYTES = 512
MAGIC = b"\x89HDF"


def read_variables(content: bytes) -> dict[str, Any]:
    """Structs become dicts, struct and cell arrays lists, and axes of length one go."""
    import h5py  # slow to import

    def value(node: Any) -> Any:
        kind = np.bytes_(node.attrs.get("MATLAB_class", b""))
        if isinstance(node, h5py.Group):
            fields = {name: value(field) for name, field in node.items()}
            # A struct array keeps each field as references, which unlike a cell array's have no class.
            if kind == b"struct" and fields and not any("MATLAB_class" in f.attrs for f in node.values()):
                return [dict(zip(fields, row, strict=True)) for row in zip(*fields.values(), strict=True)]
            return fields
        if node.attrs.get("MATLAB_empty"):
            return np.empty(0)
        if node.nbytes > MAX_FILE_BYTES:
            raise ValueError(f"{node.name} is over the limit of {MAX_FILE_BYTES / 1e6:,.0f} MB")
        array = np.asarray(node[()]).T  # MATLAB stores columns first
        if h5py.check_ref_dtype(node.dtype):
            return [value(node.file[reference]) for reference in array.ravel()]
        if kind == b"char":
            return array.astype("<u2").tobytes().decode("utf-16-le")
        return array.squeeze()[()]

    with h5py.File(io.BytesIO(content)) as file:
        return {name: value(node) for name, node in file.items() if not name.startswith("#")}
