/* Makes undefined behaviour end a plain libFuzzer program, which would otherwise print a report and go on. */
const char *__ubsan_default_options(void) { return "halt_on_error=1:print_stacktrace=1"; }
