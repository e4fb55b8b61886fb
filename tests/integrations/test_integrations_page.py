import pickle
import re
import sys
from pathlib import Path

import pandas as pd
import pytest

from l2pg import Store

PAGE = Path(__file__).parents[2] / "docs" / "integrations.md"
SKLEARN, THEMES, BATCH, SPARK = re.findall(r"```python\n(.*?)```", PAGE.read_text("utf-8"), re.S)


@pytest.fixture
def names(store, monkeypatch):
    """Where the page's examples run, as if in a script."""
    monkeypatch.setattr(Store, "starter", lambda: store)
    return {"__name__": "__main__"}


def test_the_scikit_learn_example_runs(names):
    exec(SKLEARN, names)
    assert names["model"].classes_.tolist() == [0, 1]


def test_the_example_of_themes_runs():
    exec(THEMES, names := {})
    assert names["model"].predict(["It costs too much."]).tolist() == [[0, 1]]


def test_the_batch_function_works_with_a_pickled_predictor(names):
    exec(BATCH, names)
    names["predictor"] = pickle.loads(pickle.dumps(names["predictor"]))
    scored = names["add_prediction"](pd.DataFrame({"text": ["great lovely", "awful poor"]}))
    assert scored["prediction"].tolist() == ["positive", "negative"]


def test_the_spark_example_runs_in_local_mode(names, monkeypatch, tmp_path):
    sql = pytest.importorskip("pyspark.sql")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    monkeypatch.setenv("PYSPARK_PYTHON", sys.executable)
    loopback = {"spark.driver.host": "127.0.0.1", "spark.ui.enabled": "false"}
    with sql.SparkSession.builder.master("local[1]").config(map=loopback).getOrCreate():
        exec(BATCH + SPARK, names)
        rows = names["scored"].collect()
    assert [(row.prediction, row.note) for row in rows] == [("positive", None), ("negative", None)]
