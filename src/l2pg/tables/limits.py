"""Sizes past which input is refused. Each is far above real use; docs/files.md lists them."""

MAX_LINE_CHARACTERS = 16_000_000
MAX_COLUMNS = 5_000
MAX_JSON_DEPTH = 64
MAX_JSON_CHARACTERS = 250_000_000  # One JSON document. JSON Lines streams, and has no such limit.
MAX_WORKBOOK_BYTES = 1_000_000_000  # Unpacked.
MAX_SHEET_CELLS = 20_000_000  # Empty ones too, in .ods and .xls, which are held in memory whole.
# A gzip or zip file may unpack to this many times its size, or to so many bytes if that is more.
MAX_UNPACKED_RATIO = 100
UNPACKED_BYTES_ALLOWED = 100_000_000

SAMPLE_ROWS = 1_000  # The header and the columns are chosen from this many leading rows.
