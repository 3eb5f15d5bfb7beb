"""Works a live page's controls as a person would: native ones, lists, calendars and sliders.

A widget is known by its ARIA roles and by what a click on it brings, never by its library.
"""
