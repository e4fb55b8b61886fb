import pickle
import re
from pathlib import Path

import pandas as pd

from l2pg import Store

PAGE = Path(__file__).parents[2] / "docs" / "integrations.md"


def test_the_pages_python_examples_run(store, monkeypatch):
    monkeypatch.setattr(Store, "starter", lambda: store)
    names = {}
    for example in re.findall(r"```python\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL):
        exec(example, names)
    assert names["model"].classes_.tolist() == [0, 1]
    names["predictor"] = pickle.loads(pickle.dumps(names["predictor"]))
    scored = names["add_prediction"](pd.DataFrame({"text": ["great lovely", "awful poor"]}))
    assert scored["prediction"].tolist() == ["positive", "negative"]
