"""DL-ADMM on a filter bank in CuPy: the yardstick for pauca's GPU back end.

It works in double with batched real transforms, fuses each element-wise step into one kernel, and
keeps its penalty rho on the device, so that the loop never waits for the host.
"""

from collections.abc import Iterator
from itertools import count, islice

import cupy
from cupyx.scipy import fft

from bench.splitting.tasks import Convolutional
from bench.workloads import Array

BALANCE_PERIOD, LAST_BALANCE = 10, 200  # iterations

_dual_step = cupy.ElementwiseKernel(
    "complex128 y, complex128 b, complex128 u, complex128 u_old, float64 growth, "
    "float64 rho, float64 power",
    "complex128 y_new",
    "y_new = y + (b - y - u - growth * (u - u_old)) / (1.0 + rho * power)",
    "dual_step",
)
_shrink = cupy.ElementwiseKernel(
    "float64 x, float64 g, float64 rho, float64 penalty",
    "float64 x_new",
    "double v = x + rho * g; x_new = copysign(fmax(fabs(v) - rho * penalty, 0.0), v)",
    "shrink",
)
# With a thread for each frequency the reads are coalesced, and no product is stored.
_mix = cupy.ElementwiseKernel(
    "raw complex128 spectra, raw complex128 x, int64 filters, int64 stride",
    "complex128 u",
    """complex<double> sum(0.0, 0.0);
    for (ptrdiff_t k = i; k < filters * stride; k += stride)
        sum += spectra[k] * x[k];
    u = sum""",
    "mix",
)


def _iterates(task: Convolutional) -> Iterator[cupy.ndarray]:
    grid, norm = task.b.shape, cupy.linalg.norm
    filters, b = cupy.asarray(task.X), fft.rfftn(cupy.asarray(task.b))
    spectra = fft.rfftn(filters, grid)
    adjoint = spectra.conj() / task.b.size  # which saves the inverse transform a pass
    power = (cupy.abs(spectra) ** 2).sum(axis=0)

    def correlate(y: cupy.ndarray) -> cupy.ndarray:
        return fft.irfftn(adjoint * y, grid, norm="forward", overwrite_x=True)

    largest_penalty = cupy.abs(correlate(b)).max()
    rho = 0.25 * cupy.sqrt(largest_penalty / task.penalty) * len(filters) / (filters**2).sum()
    x, growth = cupy.zeros((len(filters), *grid)), 1.0
    y = u = u_old = cupy.zeros_like(b)
    for iteration in count(1):
        y = _dual_step(y, b, u, u_old, growth, rho, power)
        g = correlate(y)
        x, x_old = _shrink(x, g, rho, task.penalty), x
        u, u_old = _mix(spectra, fft.rfftn(x, grid), len(filters), b.size, cupy.empty_like(b)), u
        growth = 1.0
        if iteration % BALANCE_PERIOD == 0 and iteration <= LAST_BALANCE:
            dual = norm(x - x_old) * norm(fft.irfftn(y, grid))
            primal = rho * norm(g) * norm(fft.irfftn(b - u - y, grid))
            growth = 1.0 + (dual > 3 * primal) - 0.5 * (primal > 30 * dual)
            rho = rho * growth
        yield x


def iterations_to(goal: float, task: Convolutional, most: int) -> int:
    """How many bring the objective down to `goal`, or `most`."""
    b = cupy.asarray(task.b)
    spectra = fft.rfftn(cupy.asarray(task.X), b.shape)
    for iteration, x in enumerate(islice(_iterates(task), most), 1):
        residual = b - fft.irfftn((spectra * fft.rfftn(x, b.shape)).sum(axis=0), b.shape)
        if (residual**2).sum() / 2 + task.penalty * cupy.abs(x).sum() <= goal:
            return iteration
    return most


def solve(task: Convolutional, iterations: int) -> Array:
    """From the host's arrays to the host's, like a call of pauca."""
    return cupy.asnumpy(next(islice(_iterates(task), iterations - 1, None)))
