from optest.reports import progress

RECORDS = [{"op": "sum", "dtype": "float32", "status": status} for status in ("passed", "failed", "passed")]


def test_a_log_gets_plain_lines_on_standard_error(monkeypatch, capsys):
    monkeypatch.setattr(progress, "_LOG_SECONDS", -1)
    assert list(progress.with_progress(RECORDS, 3, live=False)) == RECORDS
    printed = capsys.readouterr()
    assert (printed.out, printed.err.splitlines()[-1]) == ("", "3 of 3 cases  1 failed  sum float32")


def test_a_terminal_gets_a_bar(monkeypatch, capsys):
    for name, value in {"FORCE_COLOR": "1", "TERM": "xterm", "TTY_COMPATIBLE": "1", "TTY_INTERACTIVE": "1"}.items():
        monkeypatch.setenv(name, value)
    assert list(progress.with_progress(RECORDS, 3, live=True)) == RECORDS
    assert "/3" in capsys.readouterr().err
