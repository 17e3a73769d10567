"""Solvers of the SVM's problem: minimise |w|^2 / 2 plus each sample's hinge loss times its cost.

All leave the bias unpenalised, and work on the dual coefficients `alphas`, from 0 to the cost.
A descent method settles most problems quickly. With a large C on overlapping classes, or with
badly scaled columns, it needs millions of steps; the interior-point method then takes over.
"""
