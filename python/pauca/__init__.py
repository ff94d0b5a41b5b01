"""Sparse solutions, exactly: scikit-learn's interface to the pauca library."""

from . import _fft, _native, plot
from ._bpdn import BPDNResult, bpdn
from ._classifier import SparseRepresentation, SparseRepresentationClassifier
from ._coding import SparseCoder, sparse_encode
from ._components import SparseCCA, SparseFDA, SparsePCA
from ._convolution import Convolution
from ._convolutional_coding import ConvolutionalResult, convolutional_encode
from ._cv import ElasticNetCV, LassoCV
from ._eig import SparseEigResult, sparse_eig
from ._feedback import EarlyEndWarning, GridEdgeWarning
from ._lars import Lars, LassoLars, lars_path
from ._lasso import ElasticNet, Lasso
from ._native import kernels, last_profile, last_tallies
from ._omp import OrthogonalMatchingPursuit, orthogonal_mp
from ._path import enet_path, lasso_path
from ._saved import SavedModel, load
from ._sharded import Sharded

_fft.install()

__version__ = _native.version()

__all__ = [
    "BPDNResult",
    "Convolution",
    "ConvolutionalResult",
    "EarlyEndWarning",
    "ElasticNet",
    "ElasticNetCV",
    "GridEdgeWarning",
    "Lars",
    "Lasso",
    "LassoCV",
    "LassoLars",
    "OrthogonalMatchingPursuit",
    "SavedModel",
    "Sharded",
    "SparseCCA",
    "SparseCoder",
    "SparseEigResult",
    "SparseFDA",
    "SparsePCA",
    "SparseRepresentation",
    "SparseRepresentationClassifier",
    "__version__",
    "bpdn",
    "convolutional_encode",
    "enet_path",
    "kernels",
    "lars_path",
    "lasso_path",
    "last_profile",
    "last_tallies",
    "load",
    "orthogonal_mp",
    "plot",
    "sparse_eig",
    "sparse_encode",
]
