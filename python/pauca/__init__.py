"""Sparse solutions, exactly: scikit-learn's interface to the pauca library."""

from . import _native
from ._cv import ElasticNetCV, LassoCV
from ._feedback import GridEdgeWarning
from ._lasso import ElasticNet, Lasso
from ._native import kernels, last_profile
from ._path import enet_path, lasso_path

__version__ = _native.version()

__all__ = [
    "ElasticNet",
    "ElasticNetCV",
    "GridEdgeWarning",
    "Lasso",
    "LassoCV",
    "__version__",
    "enet_path",
    "kernels",
    "lasso_path",
    "last_profile",
]
