import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import cross_val_score
from support import files
from theme_support import AIRLINE, airline

from l2pg.errors import InputError
from l2pg.integrations.multilabel import L2PGThemeClassifier
from l2pg.integrations.sklearn import UnreadRowsWarning

NAMES = sorted(AIRLINE)
TEXTS, CODES = airline(60)
Y = np.array([[name in own for name in NAMES] for own in CODES], int)


@pytest.mark.parametrize("names", [NAMES, None])
def test_it_cross_validates_with_or_without_names(names):
    scores = cross_val_score(L2PGThemeClassifier(names=names), TEXTS, Y, cv=2, scoring="f1_micro")
    assert scores.min() > 0.7


def test_it_learns_as_a_store_would_and_changes_none(clients):
    clients.learn_themes(TEXTS, CODES, "air")
    before, texts = files(clients.path), airline(30, 1)[0]
    model = L2PGThemeClassifier(clients.path, domain="air").fit(
        TEXTS, pd.DataFrame(Y, columns=NAMES)
    )
    expected = [[name in each.aspects for name in NAMES] for each in clients.predict(texts, "air")]
    assert pickle.loads(pickle.dumps(model)).predict(texts).tolist() == expected
    assert files(clients.path) == before
    with pytest.warns(UnreadRowsWarning, match="not English: 1"):
        chances = model.predict_proba(["Der Flug hatte leider wieder drei Stunden Verspätung.", ""])
    assert chances.max() < 1e-6


@pytest.mark.parametrize(
    ("y", "cause"),
    [(CODES, "ones and zeros"), (Y[:, 0], "ones and zeros"), (Y[:, :2], "2 columns")],
)
def test_other_targets_are_refused(y, cause):
    with pytest.raises(InputError, match=cause):
        L2PGThemeClassifier(names=NAMES).fit(TEXTS, y)
