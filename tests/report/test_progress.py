from optest.report import progress

RECORDS = [{"op": "sum", "dtype": "float32", "status": status} for status in ("passed", "failed", "passed")]


def test_a_log_gets_plain_lines_on_standard_error(monkeypatch, capsys):
    monkeypatch.setattr(progress, "_LOG_SECONDS", -1)
    assert list(progress.with_progress(RECORDS, 3, live=False)) == RECORDS
    printed = capsys.readouterr()
    assert (printed.out, printed.err.splitlines()[-2]) == ("", "3 of 3 cases  1 failed  sum float32")


def test_a_blank_line_ends_the_logged_lines_even_if_the_run_stops_early(monkeypatch, capsys):
    monkeypatch.setattr(progress, "_LOG_SECONDS", -1)
    shown = progress.with_progress(RECORDS, 3, live=False)
    next(shown)
    shown.close()
    assert capsys.readouterr().err == "1 of 3 cases  0 failed  sum float32\n\n"


def test_a_short_run_logs_nothing(capsys):
    list(progress.with_progress(RECORDS, 3, live=False))
    assert capsys.readouterr().err == ""


def test_a_terminal_gets_a_bar(monkeypatch, capsys):
    for name, value in {"FORCE_COLOR": "1", "TERM": "xterm", "TTY_COMPATIBLE": "1", "TTY_INTERACTIVE": "1"}.items():
        monkeypatch.setenv(name, value)
    assert list(progress.with_progress(RECORDS, 3, live=True)) == RECORDS
    assert "/3" in capsys.readouterr().err
