"""Limits on the size of input and the length of a run. docs/limits.md states them for users."""

PAGE_BYTES = 64 * 2**20
"""A page's size, after decompression."""
DOCUMENT_BYTES = 2**30
"""A downloaded document's size, before and after decompression."""
DOCUMENT_SECONDS = 3600
"""From the headers of a document to its last byte."""
JSON_FILE_BYTES = 32 * 2**20
"""A site, combined, wrapper, examples or session file. Each is read whole."""
ELEMENTS = 1_000_000
NESTING = 5000
"""Elements more than 500 levels down. Browsers flatten a tree at 512."""
CONTROLS = 10_000
REDIRECTS = 20
REQUEST_SECONDS = 120
"""From sending a request to the last byte of its response."""
RETRY_AFTER_SECONDS = 600
CRAWL_DELAY_SECONDS = 120
SLOWEST_RATE = 0.00001
"""Requests a second. That is about one a day."""
FORM_STEPS = 8
PAGES_PER_QUERY = 100_000
TABS_PER_RECORD = 30
PAGES_PER_INNER_TABLE = 1000
PARTS_PER_SPLIT = 10_000
GUESSED_FIELDS = 300
"""The fields that are guessed for record pages. Any more would be values taken for captions."""
TABLE_ROWS = 1_000_000
TABLE_CELLS = 10_000_000
"""A CSV file or workbook whose rows become records. All of them are held in memory."""
WORKBOOK_ROWS = 1_048_576
WORKBOOK_COLUMNS = 16_384
WORKBOOK_CELL_LENGTH = 32_767
WORKBOOK_DIGITS = 15
"""Excel's own limits: a sheet's rows and columns, a cell's UTF-16 units and a number's digits."""
WORKBOOK_CELLS = 50_000_000
"""The cells of a sheet that is read, with the empty ones between them."""
WORKBOOK_FREE_BYTES = 32 * 2**20
WORKBOOK_EXPANSION = 100
"""A workbook that is read may unpack to that many bytes, or to this many times its size."""
