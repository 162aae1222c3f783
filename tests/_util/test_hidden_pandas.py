import subprocess
import sys

CODE = """
import sys, pyarrow
from srldb._util import extras, hidden_pandas
hidden_pandas.hide()
pyarrow.array([1])
assert "pandas" not in sys.modules
extras.require_extra("dask", "A cluster")
import pandas
assert pyarrow.table({"a": [1]}).to_pandas().equals(pandas.DataFrame({"a": [1]}))
"""


def test_an_extra_can_use_pandas_after_it_was_hidden(monkeypatch):
    monkeypatch.delenv("PYTHONPATH")
    subprocess.run([sys.executable, "-c", CODE], check=True)
