/* A PNG image, as a matrix of its grey levels: 0 to 255, or to 65535 if it has 16 bits. */
#include <png.h>

#include "base/memory.h"
#include "read/formats/formats.h"
#include "read/limits.h"

typedef struct {
    const array_request *request;
    span rest;
    png_byte *pixels;
    int64_t rows, columns;
    int channels, bytes; /* of each channel */
} image;

static bool recognises(span bytes)
{
    return span_starts_with(bytes, "\x89PNG\r\n\x1A\n");
}

static void supply_bytes(png_structp png, png_bytep bytes, size_t count)
{
    image *picture = png_get_io_ptr(png);
    if (count > span_length(picture->rest))
        png_error(png, "it is cut short");
    memcpy(bytes, picture->rest.begin, count);
    picture->rest.begin += count;
}

static void give_up(png_structp png, png_const_charp cause)
{
    const image *picture = png_get_error_ptr(png);
    message("error", "%s is a damaged PNG file: %s", picture->request->name, cause);
    png_longjmp(png, 1);
}

static void ignore_warning(png_structp png, png_const_charp cause)
{
    (void)png, (void)cause; /* they are about colour profiles and the like */
}

static exit_status decode(png_structp png, png_infop info, image *picture)
{
    if (setjmp(png_jmpbuf(png)))
        return STATUS_BAD_DATA;
    png_set_read_fn(png, picture, supply_bytes);
    png_read_info(png, info);
    picture->rows = png_get_image_height(png, info);
    picture->columns = png_get_image_width(png, info);
    if ((double)picture->rows * (double)png_get_rowbytes(png, info) >
        DEFLATE_RATIO * (double)span_length(picture->rest))
        png_error(png, "its header claims more pixels than it can hold");
    if (check_memory(picture->request->name, 16 * (double)picture->rows * (double)picture->columns))
        return STATUS_BAD_DATA;

    png_set_expand(png);
    png_set_strip_alpha(png);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    picture->channels = png_get_channels(png, info);
    picture->bytes = png_get_bit_depth(png, info) / 8;
    size_t row_bytes = png_get_rowbytes(png, info);
    picture->pixels = allocate(picture->rows, row_bytes);
    for (int64_t k = 0; k < passes * picture->rows; k++)
        png_read_row(png, picture->pixels + (size_t)(k % picture->rows) * row_bytes, NULL);
    png_read_end(png, NULL);
    return STATUS_OK;
}

static double level_at(const image *picture, int64_t index)
{
    const png_byte *at = picture->pixels + index * picture->bytes;
    return picture->bytes == 1 ? at[0] : 256 * at[0] + at[1];
}

/* Colours become the luma of ITU-R BT.601, as in Pillow, OpenCV and MATLAB. */
static array grey_levels(const image *picture)
{
    array grey = array_dense(picture->rows, picture->columns, PAUCA_ROW_MAJOR, PAUCA_FLOAT64);
    double *levels = grey.block;
    bool coloured = false;
    for (int64_t k = 0; k < picture->rows * picture->columns; k++) {
        double red = levels[k] = level_at(picture, k * picture->channels);
        if (picture->channels == 1)
            continue;
        double green = level_at(picture, 3 * k + 1), blue = level_at(picture, 3 * k + 2);
        coloured |= red != green || red != blue;
        levels[k] = (299 * red + 587 * green + 114 * blue) / 1000;
    }
    grey.has_16_bits = picture->bytes == 2;
    if (coloured)
        note("%s is in colour, and is taken as grey", picture->request->name);
    return grey;
}

static exit_status read_image(const array_request *request, array *values)
{
    image picture = {request, request->input->bytes};
    png_structp png =
        png_create_read_struct(PNG_LIBPNG_VER_STRING, &picture, give_up, ignore_warning);
    png_infop info = png_create_info_struct(png);
    exit_status status = info ? decode(png, info, &picture) : data_error("out of memory");
    png_destroy_read_struct(&png, &info, NULL);
    if (!status)
        *values = grey_levels(&picture);
    free(picture.pixels);
    return status;
}

const array_format PNG_FORMAT = {.recognises = recognises, .read = read_image};
