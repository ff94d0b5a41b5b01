/* A pencil in two dimensions, whose top eigenvector has a closed form. */
#ifndef PAUCA_EIGEN_PLANE_H
#define PAUCA_EIGEN_PLANE_H

/* The plane of v and e_i, by its products. */
typedef struct {
    double A_ii, C_ii, Av_i, Cv_i, vAv, vCv;
} pc_plane;

/* The best vector in it is along_v v + along_e e_i, with along_v >= 0. */
void pc_plane_top(pc_plane plane, double *along_v, double *along_e);

#endif
