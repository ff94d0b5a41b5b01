#include "eigen/plane.h"

#include <math.h>

void pc_plane_top(pc_plane p, double *along_v, double *along_e)
{
    double share = p.Cv_i / p.C_ii;
    double norm = p.vCv - share * p.Cv_i;
    if (!(norm > 1e-14 * p.vCv)) {
        *along_v = p.vCv > 0;
        *along_e = 1 - *along_v;
        return;
    }
    /* In an orthonormal basis: e_i, and v's part across it. */
    double coupling = p.Av_i - share * p.A_ii;
    double half = ((p.vAv - share * (p.Av_i + coupling)) / norm - p.A_ii / p.C_ii) / 2;
    coupling /= sqrt(norm * p.C_ii);
    double radius = sqrt(half * half + coupling * coupling);
    double across = half >= 0 ? half + radius : fabs(coupling);
    double along = half >= 0 ? coupling : copysign(radius - half, coupling);
    if (radius == 0)
        across = 1;
    double length = sqrt(across * across + along * along);
    *along_v = across / length / sqrt(norm);
    *along_e = along / length / sqrt(p.C_ii) - share * *along_v;
}
