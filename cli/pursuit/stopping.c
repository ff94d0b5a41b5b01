#include "pursuit/stopping.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>

void pursuit_init(pursuit_settings *settings)
{
    *settings = (pursuit_settings){0};
    pauca_pursuit_options_init(&settings->fit);
}

void add_bound_options(command_syntax *syntax, pursuit_settings *settings)
{
    /* clang-format off */
    OPTIONS_ADD(syntax,
        {"max-residual", "R", "a bound on the residual's norm, not its square", "none",
         .real = &settings->fit.max_residual, .given = &settings->has_max_residual},
        {"noise", "S", "the bound S sqrt(n), for n values with noise of\n"
         "standard deviation S", "none",
         .real = &settings->fit.noise, .given = &settings->has_noise});
    /* clang-format on */
}

void add_limit_options(command_syntax *syntax, pursuit_settings *settings)
{
    /* clang-format off */
    OPTIONS_ADD(syntax,
        {.help = "Limits, of which the first to be reached ends the pursuit:"},
        {"nonzeros", "K", "the most non-zero coefficients", "none", .letter = 'k',
         .integer = &settings->fit.nonzeros, .least = 1});
    add_bound_options(syntax, settings);
    OPTIONS_ADD(syntax,
        {"max-steps", "N", "the most steps", "none",
         .integer = &settings->fit.max_steps, .least = 1});
    /* clang-format on */
}

exit_status pursuit_parse(command_syntax *syntax, pursuit_settings *settings, int argc, char **argv)
{
    exit_status status = settings_parse(syntax, &settings->common, argc, argv);
    if (!status && settings->has_max_residual && settings->has_noise)
        return usage_error("--max-residual and --noise both set the bound; give one of them");
    return status;
}

bool has_bound(const pursuit_settings *settings)
{
    return settings->has_max_residual || settings->has_noise;
}

bool has_goal(const pursuit_settings *settings)
{
    return settings->fit.nonzeros > 0 || settings->has_alpha || has_bound(settings);
}

double bound_of(const pursuit_settings *settings, int64_t length)
{
    return settings->has_noise ? settings->fit.noise * sqrt((double)length)
                               : settings->fit.max_residual;
}

void limit_by_default(pursuit_settings *settings, int64_t count, int64_t most)
{
    if (has_goal(settings) || settings->fit.max_steps > 0)
        return;
    int64_t tenth = count < 10 ? 1 : count / 10;
    settings->fit.nonzeros = tenth < most ? tenth : most;
    settings->default_nonzeros = true;
}

exit_status check_nonzeros(const pursuit_settings *settings, const dataset *data, int64_t count,
                           const char *noun)
{
    if (settings->fit.nonzeros <= count)
        return STATUS_OK;
    return usage_error("--nonzeros is %" PRId64 ", but %s has only %" PRId64 " %s%s",
                       settings->fit.nonzeros, data->file.input.name, count, noun, plural(count));
}

const char *ending_name(pauca_ending ending)
{
    static const char *const names[ENDING_COUNT] = {[PAUCA_END_NONZEROS] = "nonzeros",
                                                    [PAUCA_END_RESIDUAL] = "residual",
                                                    [PAUCA_END_PENALTY] = "penalty",
                                                    [PAUCA_END_EXHAUSTED] = "exhausted",
                                                    [PAUCA_END_STEPS] = "steps"};
    return names[ending];
}

PRINTF_LIKE(1) static ending_phrase phrase(const char *format, ...)
{
    ending_phrase words;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(words.text, sizeof words.text, format, arguments);
    va_end(arguments);
    return words;
}

ending_phrase ending_explain(const pursuit_settings *settings, pauca_ending ending)
{
    const pauca_pursuit_options *fit = &settings->fit;
    switch (ending) {
    case PAUCA_END_NONZEROS:
        return phrase("at the %slimit of --nonzeros %" PRId64,
                      settings->default_nonzeros ? "default " : "", fit->nonzeros);
    case PAUCA_END_RESIDUAL:
        if (settings->has_noise)
            return phrase("within the bound of --noise %g", fit->noise);
        if (settings->has_max_residual)
            return phrase("within --max-residual %g", fit->max_residual);
        return phrase("at an exact fit");
    case PAUCA_END_PENALTY:
        return phrase("at --alpha %g", settings->alpha);
    case PAUCA_END_STEPS:
        if (fit->max_steps > 0)
            return phrase("at the limit of --max-steps %" PRId64, fit->max_steps);
        return phrase("early, because only rounding errors were left");
    case PAUCA_END_EXHAUSTED:
        break;
    }
    return phrase("at a %sleast-squares fit, which nothing improves",
                  fit->positive ? "non-negative " : "");
}

bool fell_short(const pursuit_settings *settings, const pauca_codes *codes, int64_t t,
                int64_t length)
{
    if (codes->endings[t] == PAUCA_END_STEPS) /* as the only limit, it is what was asked */
        return has_goal(settings) || settings->fit.max_steps == 0;
    return codes->endings[t] == PAUCA_END_EXHAUSTED && has_bound(settings) &&
           codes->residual_norms[t] > bound_of(settings, length);
}

exit_status warn_about_shortfall(const pursuit_settings *settings, const pauca_codes *codes,
                                 int64_t t, int64_t length, const char *subject)
{
    if (codes->endings[t] == PAUCA_END_EXHAUSTED)
        warning("%s did not reach the bound %g: the least residual is %g; raise %s", subject,
                bound_of(settings, length), codes->residual_norms[t],
                settings->has_noise ? "--noise" : "--max-residual");
    else if (settings->fit.max_steps > 0)
        warning("%s ran out of steps before any other limit; raise --max-steps", subject);
    else
        warning("%s ended early, because only rounding errors were left; look for nearly "
                "dependent data",
                subject);
    return STATUS_NOT_CONVERGED;
}
