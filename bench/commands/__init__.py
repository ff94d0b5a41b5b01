"""Times every command, from file to result, beside the script that a user would otherwise run."""
