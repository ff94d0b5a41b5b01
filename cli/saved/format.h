/* The model file, which docs/models.md describes. python/pauca/_saved.py reads it too. */
#ifndef PAUCA_CLI_FORMAT_H
#define PAUCA_CLI_FORMAT_H

#define MODEL_FORMAT "pauca-model"

/* Raise it for any change that would make an earlier reader predict wrongly. */
enum { MODEL_VERSION = 1 };

#define LOSS_SQUARED "squared"
#define LOSS_RAYLEIGH "rayleigh"

#endif
