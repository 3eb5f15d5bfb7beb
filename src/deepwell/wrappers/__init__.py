"""Learns and runs wrappers made of compound filters. The learner loads when first used."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
