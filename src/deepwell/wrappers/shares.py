"""Thresholds on a share of a whole, such as the records of a list that have a link."""

HALF = 0.5
MAJORITY = 0.6
MOST = 0.7
NEARLY_ALL = 0.8
