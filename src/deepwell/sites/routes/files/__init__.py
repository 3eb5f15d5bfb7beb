"""CSV files and workbooks that a site answers with, or offers as the export of a list."""
