"""Interval pattern structures, and the decision lists that their hypotheses give.

Z. Assaghir, M. Kaytoue, W. Meira Jr., J. Villerd, "Extracting decision trees from interval
pattern concept lattices", CLA 2011.
"""
