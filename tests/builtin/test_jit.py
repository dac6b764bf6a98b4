import subprocess
import sys

CALLER = """
from emaflow.core.jit import kernel
from part import scaled

@kernel
def call(x):
    return scaled(x)
"""
PART = """
from emaflow.core.jit import inlined

@inlined
def scaled(x):
    return {} * x
"""


def test_the_cache_serves_a_kernel_until_a_function_inlined_in_it_is_edited(tmp_path):
    def result_and_cache_hits(factor):
        (tmp_path / "part.py").write_text(PART.format(factor))
        code = "from caller import call; print(call(1), sum(call.stats.cache_hits.values()))"
        return subprocess.check_output([sys.executable, "-Bc", code], cwd=tmp_path, text=True).split()

    (tmp_path / "caller.py").write_text(CALLER)
    assert [result_and_cache_hits(factor) for factor in (2, 2, 3)] == [["2", "0"], ["2", "1"], ["3", "0"]]
