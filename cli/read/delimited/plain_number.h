/* The usual number, read eight digits at a time. Most of the time to read a table is spent here,
 * and a general parser takes twice as long. Whatever this declines goes to that parser. */
#ifndef PAUCA_CLI_PLAIN_NUMBER_H
#define PAUCA_CLI_PLAIN_NUMBER_H

#include "base/text.h"

enum {
    PLAIN_OVERREAD = 8, /* bytes from the end of the number on, which must be readable */
    MOST_DIGITS = 19,   /* that 64 bits hold */
    EXACT_DIGITS = 15,  /* that a double holds */
    EXACT_POWER = 22,   /* of ten, that a double holds */
    MOST_FIVES = 27     /* whose product 64 bits hold */
};

static const double POWERS_OF_TEN[EXACT_POWER + 1] = {
    1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
    1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

/* Appends a run of digits to *number, which may wrap around, and returns its end. */
static inline const char *append_digits(const char *at, uint64_t *number)
{
    static const uint32_t scales[] = {1,      10,      100,      1000,     10000,
                                      100000, 1000000, 10000000, 100000000};
    const uint64_t ones = 0x0101010101010101;
    for (int count = 8; count == 8; at += count) {
        uint64_t word;
        memcpy(&word, at, sizeof word);
        word =
            (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? __builtin_bswap64(word) : word) ^ '0' * ones;
        uint64_t others = ((word + (128 - 10) * ones) | word) & 128 * ones;
        count = others ? __builtin_ctzll(others) / 8 : 8;
        word = word << (32 - 4 * count)
                    << (32 - 4 * count); /* zeros lead; 64 at once is undefined */
        word = (word * 10 + (word >> 8)) & 0x00FF00FF00FF00FF;
        word = (word * 100 + (word >> 16)) & 0x0000FFFF0000FFFF;
        *number = *number * scales[count] + (uint32_t)(word * 10000 + (word >> 32));
    }
    return at;
}

/* number / 10^power, correctly rounded, for a number above 0. The quotient by 5^power is formed to
 * at least 62 bits, the last of which is set if anything remains, so it rounds as the exact one. */
static inline double divide_exactly(uint64_t number, int power)
{
    static const uint64_t fives[MOST_FIVES + 1] = {1,
                                                   5,
                                                   25,
                                                   125,
                                                   625,
                                                   3125,
                                                   15625,
                                                   78125,
                                                   390625,
                                                   1953125,
                                                   9765625,
                                                   48828125,
                                                   244140625,
                                                   1220703125,
                                                   6103515625,
                                                   30517578125,
                                                   152587890625,
                                                   762939453125,
                                                   3814697265625,
                                                   19073486328125,
                                                   95367431640625,
                                                   476837158203125,
                                                   2384185791015625,
                                                   11920928955078125,
                                                   59604644775390625,
                                                   298023223876953125,
                                                   1490116119384765625,
                                                   7450580596923828125};
    int number_shift = __builtin_clzll(number), divisor_shift = __builtin_clzll(fives[power]);
    uint64_t divisor = fives[power] << divisor_shift;
    __uint128_t dividend = (__uint128_t)(number << number_shift) << 62;
    uint64_t quotient = (uint64_t)(dividend / divisor);
    quotient |= quotient * divisor != (uint64_t)dividend;
    union {
        uint64_t bits;
        double value;
    } scale = {(uint64_t)(1023 + divisor_shift - number_shift - 62 - power) << 52};
    return (double)(int64_t)quotient * scale.value;
}

/* Takes an exponent of two digits, as printf writes it. */
static inline const char *add_exponent(const char *at, int64_t *exponent)
{
    if ((*at | 32) != 'e' || (at[1] != '-' && at[1] != '+') || !is_digit(at[2]) || !is_digit(at[3]))
        return at;
    *exponent += (at[1] == '-' ? -1 : 1) * (10 * (at[2] - '0') + (at[3] - '0'));
    return at + 4;
}

/* Reads digits, and perhaps a fraction and an exponent, rounding correctly. A mark of 0 allows no
 * fraction. Returns where it stopped, or NULL if it declines. */
static inline const char *read_plain_number(const char *digits, char mark, double *value)
{
    if (!is_digit(*digits))
        return NULL;
    uint64_t number = (uint64_t)(*digits - '0');
    const char *at = is_digit(digits[1]) ? append_digits(digits + 1, &number) : digits + 1;
    int64_t count = at - digits, exponent = 0;
    if (*at == mark && mark && is_digit(at[1])) {
        const char *fraction = at + 1;
        at = append_digits(fraction, &number);
        exponent = fraction - at;
        count -= exponent + (*digits == '0');
        at = add_exponent(at, &exponent);
    } else if (count <= EXACT_DIGITS) {
        *value = (double)(int64_t)number;
        return at;
    }
    /* If both operands are exact, so is the rounding of their quotient or product. */
    if (count <= EXACT_DIGITS && exponent <= 0 && exponent >= -EXACT_POWER)
        *value = (double)(int64_t)number / POWERS_OF_TEN[-exponent];
    else if (count <= EXACT_DIGITS && exponent > 0 && exponent <= EXACT_POWER)
        *value = (double)(int64_t)number * POWERS_OF_TEN[exponent];
    else if (count <= MOST_DIGITS && exponent <= 0 && exponent >= -MOST_FIVES)
        *value = number ? divide_exactly(number, (int)-exponent) : 0;
    else
        return NULL;
    return at;
}

#endif
