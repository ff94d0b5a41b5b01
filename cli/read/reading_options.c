#include "read/reading_options.h"

static bool has_option(const command_syntax *syntax, const char *name)
{
    for (int k = 0; k < syntax->option_count; k++)
        if (syntax->options[k].name && strcmp(syntax->options[k].name, name) == 0)
            return true;
    return false;
}

void reading_options_add(command_syntax *syntax, reading_arguments *arguments)
{
    *arguments = (reading_arguments){.decimal = MARK_NONE};
    /* clang-format off */
    OPTIONS_ADD(syntax,
        {.help = "Reading (CSV and other tables, .npy, .npz, .mtx, LIBSVM, .mat or .png, gzipped\n"
                 "or not; FILE:VARIABLE picks one array, and - is standard input):"});
    if (!has_option(syntax, "missing"))
        OPTIONS_ADD(syntax,
            {"missing", "error|drop|mean", "drop their rows, or fill in their column's mean",
             "error", .choice = &arguments->missing});
    OPTIONS_ADD(syntax,
        {"categorical", "A,B", "columns whose numbers are only labels",
         .list = &arguments->categorical},
        {"transpose", NULL, "the file has a variable in each row", .flag = &arguments->transpose},
        {"header", NULL, "the first row holds names, even if they are numbers",
         .flag = &arguments->header},
        {"no-header", NULL, "it holds data; the columns are V1, V2, ...",
         .flag = &arguments->no_header},
        {"decimal", "point|comma", "the decimal mark", "detected", .choice = &arguments->decimal},
        {"encoding", "NAME", "of text, such as windows-1252 or utf-16", "utf-8",
         .string = &arguments->encoding});
    /* clang-format on */
}

exit_status reading_options_apply(const reading_arguments *arguments, table_options *options)
{
    *options = (table_options){.header.options = "--header or --no-header",
                               .decimal = (decimal_mark)arguments->decimal,
                               .encoding = arguments->encoding,
                               .transpose = arguments->transpose,
                               .categorical = arguments->categorical,
                               .missing = (missing_policy)arguments->missing,
                               .missing_remedy = "give --missing drop or --missing mean",
                               .usual_variable = "X",
                               .ignore_option = "--ignore"};
    if (arguments->header && arguments->no_header)
        return usage_error("--header and --no-header contradict each other");
    if (arguments->header || arguments->no_header)
        options->header.mode = arguments->header ? HEADER_PRESENT : HEADER_ABSENT;
    return STATUS_OK;
}
