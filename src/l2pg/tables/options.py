"""What the user can say about how a file is to be read."""

from dataclasses import dataclass

from l2pg.data.mapping import LabelMap


@dataclass(frozen=True)
class ReadOptions:
    """Choices that settle an ambiguous file. Columns and sheets go by name, or by number from 1.

    >>> from l2pg.tables import read_labelled
    >>> options = ReadOptions(label="model", own_labels=True)
    >>> read_labelled("examples/bikes.csv", options).mapping.names
    ('Fold', 'Tour', 'Town', 'Volt')
    """

    text: tuple[str, ...] = ()
    label: str | None = None
    label_map: LabelMap | None = None
    sheet: str | None = None
    own_labels: bool = False  # Take the label column's values as the classes.
    aspect_column: str | None = None  # It holds the term that each row asks about.
    themes: tuple[str, ...] = ()  # The columns of themes, which `read_coded` sets.


AUTOMATIC = ReadOptions()
