"""Learns the hierarchy of patterns: the records first, then each field within them."""

from collections.abc import Sequence
from functools import partial
from itertools import islice
from statistics import fmean, median_low

from deepwell.errors import LearningError
from deepwell.wrappers.index.page_index import ITEM_TAGS, IndexedNode, PageIndex, common_step
from deepwell.wrappers.index.segmentation import Segmentation
from deepwell.wrappers.learning.combination import InseparableError, combine
from deepwell.wrappers.learning.examples import RecordExamples
from deepwell.wrappers.learning.fields import LearnedField, learn_field
from deepwell.wrappers.learning.filter_features import record_features
from deepwell.wrappers.learning.generation import (
    HIGHEST,
    UNBOUNDED,
    FilterCache,
    add_figures,
    generate,
)
from deepwell.wrappers.learning.negatives import add_quotes
from deepwell.wrappers.learning.problem import RULES, Problem, members, soft_constraints
from deepwell.wrappers.learning.pseudo_labels import MOST_RECORD_MODELS, RecordCandidates
from deepwell.wrappers.learning.record_boundaries import candidates_in_lines, candidates_in_tree
from deepwell.wrappers.patterns import Field, Records

_LONGEST_RUN = 1000


def learn_patterns(
    examples: RecordExamples,
    indexes: Sequence[PageIndex],
    cache: FilterCache,
    outer: Segmentation | None = None,
) -> tuple[Records | None, tuple[Field, ...], float]:
    """Return the record pattern, the fields, and the fields' mean cost."""
    segments = segment(examples, indexes, cache, outer)
    found = []
    for one in examples.fields:
        if one.nested:
            records, fields, cost = learn_patterns(one.nested, indexes, cache, segments)
            field = Field(name=one.name, records=records, fields=fields)
            found.append(LearnedField(field, cost, {}))
        else:
            found.append(learn_field(one, segments, cache))
    return segments.records, tuple(one.field for one in found), fmean(one.cost for one in found)


def segment(
    examples: RecordExamples,
    indexes: Sequence[PageIndex],
    cache: FilterCache,
    outer: Segmentation | None = None,
) -> Segmentation:
    """Learn the record pattern and apply it. Group headings are marked as inherited fields."""
    if examples.single:
        found = None
    elif indexes[0].lines and outer is None:
        found = candidates_in_lines(examples, indexes)
    else:
        is_listed = bool(outer) or examples.single is False
        found = candidates_in_tree(examples, indexes, listed=is_listed)
    if found is None:
        return Segmentation(None, indexes, outer)
    if examples.rejected:
        found.reject(examples.rejected)
    found.outliers.update(examples.outliers)
    found.discard(found.outliers)
    scope = [s for at in range(len(outer.spans)) for s in outer.contents(at)] if outer else None
    records = learn_records(found, cache, scope)
    if found.siblings:
        # A page with one record has no other to show how long a record is.
        usual = median_low(map(len, Segmentation(records, indexes, outer).spans))
        siblings = min(max(found.siblings, usual - 1), _LONGEST_RUN)
        records = records.model_copy(update={"siblings": siblings})
    return Segmentation(records, indexes, outer)


def learn_records(
    candidates: RecordCandidates, cache: FilterCache, scope: Sequence[IndexedNode] | None = None
) -> Records:
    """Return the pattern that selects the example records, and best fits the pseudo-labels."""
    tag = common_step(candidates.examples)
    scope = scope or [node for index in candidates.indexes for node in index.nodes]
    nodes = [node for node in scope if tag in ("*", node.tag)]
    if outside := next((unit for unit in candidates.examples if unit not in nodes), None):
        raise LearningError(f"{outside} is not inside one outer record. Pick a node that is.")
    try:
        rule = combine(_record_problem(nodes, candidates, cache)).rule
    except InseparableError as clash:
        raise LearningError(
            f"Nothing tells the record {clash.positive} from {clash.negative}, "
            "which is not one. Remove one of the two examples."
        ) from clash
    return Records(tag=tag, where=rule, siblings=candidates.siblings)


def _record_problem(
    nodes: list[IndexedNode], candidates: RecordCandidates, cache: FilterCache
) -> Problem:
    problem = Problem(nodes, negation_cost=RULES.weights["record_negation"])
    problem.generic_rule_penalty = RULES.weights["generic_record_rule"]
    examples, bits = list(candidates.examples), problem.bits_of
    nested = [] if candidates.is_chain else examples
    relatives = {node for unit in nested for node in (*unit.ancestors_or_self(), *unit.subtree())}
    problem.positives = bits(examples)
    problem.negatives = bits(relatives | candidates.refused) & ~problem.positives
    unlabelled = problem.everything & ~problem.positives & ~problem.negatives
    likely, outliers = bits(candidates.likely) & unlabelled, bits(candidates.outliers) & unlabelled
    unrelated = unlabelled & ~(likely | outliers | bits(candidates.possible))
    lists = {unit.parent for unit in (*examples, *candidates.likely)}
    beside = bits(node for node in nodes if node.parent in lists) & unrelated
    empty = 0 if candidates.siblings else bits(candidates.empty) & beside
    problem.soft_positives = soft_constraints(missed_record=likely)
    problem.soft_negatives = soft_constraints(
        filled_sibling=beside & ~empty,
        empty_sibling=empty,
        node_elsewhere=unrelated & ~beside,
        outlier=outliers,
    )

    negatives = [nodes[at] for some in (beside, outliers) for at in islice(members(some), 8)]
    models = [(node, UNBOUNDED) for node in examples[:MOST_RECORD_MODELS]]
    models += [(node, HIGHEST) for node in (*negatives, *candidates.refused)]
    features = partial(
        record_features,
        main_column=_main_column(examples[0], cache),
        headings=set(map(cache.column_name, examples[0].children)),
        in_lines=bool(examples[0].page_index.lines),
        has_outliers=bool(outliers),
        has_rejected=bool(candidates.rejected),
    )
    for filter_, selected in generate(models, nodes, cache).items():
        # A filter on what else the list holds would fail on a page with one result.
        if not filter_.path.level or filter_.path.shift or not filter_.path.down:
            problem.coverage[filter_] = selected
            problem.features[filter_] = features(filter_, selected.bit_count())
    for filter_ in add_figures(problem, candidates.figures, candidates.indexes):
        # A row whose date or number is written another way would be lost silently.
        problem.features[filter_] = {"item_by_figure": examples[0].tag in ITEM_TAGS}
    add_quotes(problem, candidates.rejected)
    return problem


def _main_column(row: IndexedNode, cache: FilterCache) -> str:
    """Return the heading that another query is least likely to drop: that of the rows' link."""
    cells = row.children[1:]
    linked = [cell for cell in cells if any(node.tag == "a" for node in cell.subtree())]
    # A link such as "Agenda" in the column "Agenda" is missing in some rows, with its cell.
    linked = [one for one in linked if cache.column_name(one).lower() not in one.text.lower()]
    return cache.column_name((linked or cells or [row])[0])
