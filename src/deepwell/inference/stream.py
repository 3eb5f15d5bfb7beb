"""Types a stream of records. They wait on disk, since the last may settle the first."""

import json
from collections import defaultdict
from collections.abc import Callable, Generator
from contextlib import closing
from tempfile import TemporaryFile

from deepwell.errors import DeepwellError, FileError
from deepwell.inference.columns import ColumnSurvey, TypeHints
from deepwell.records import SITE_KEY, Record


def with_inferred_types(
    records: Generator[Record, None, None],
    hints: Callable[[str | None], TypeHints],
    date_columns: list[str],
) -> Generator[Record, None, None]:
    """Read all the records, then yield them typed. If they end in an error, raise it after them.

    Each site's columns are settled by themselves, with the `hints` for its name, which are asked
    for after the last record. The columns that become dates are added to `date_columns`.
    """
    surveys: defaultdict[str | None, ColumnSurvey] = defaultdict(ColumnSurvey)
    failure: BaseException | None = None
    with closing(records), TemporaryFile("w+", encoding="ascii") as spool:
        try:
            for record in records:
                surveys[record.get(SITE_KEY)].add(record)
                spool.write(json.dumps(record) + "\n")
        except (DeepwellError, KeyboardInterrupt) as error:
            failure = error
        except OSError as error:
            raise FileError(f"Cannot keep the records: {error.strerror}.") from error
        types = {site: survey.settle(hints(site)) for site, survey in surveys.items()}
        date_columns += (name for own in types.values() for name in own.dates)
        spool.seek(0)
        for record in map(json.loads, spool):
            yield types[record.get(SITE_KEY)].apply(record)
    if failure:
        raise failure
