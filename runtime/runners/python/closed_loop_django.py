"""Reports what keeps Django's `test` command from coming to its tests."""

import sys
import traceback

from closed_loop_report import Report, read_request, shorten


def attach(management):
    execute = management.ManagementUtility.execute

    def execute_and_report(self):
        request = read_request()
        try:
            return execute(self)
        except BaseException as error:
            cause = cause_of(error)
            if request and cause and self.argv[1:2] == ["test"] and not Report.written and has_usual_runner():
                report = Report(request, "unittest")
                report.write("load-error", message=shorten(describe(cause)))
                report.end(None)
            raise

    management.ManagementUtility.execute = execute_and_report


def cause_of(error):
    """Django prints a failed check or command, and then exits."""
    if isinstance(error, SystemExit):
        return error.__context__
    return error if isinstance(error, Exception) else None


def has_usual_runner():
    """xmlrunner goes round unittest's own runner, so no later run could show a test as passed."""
    return "xmlrunner" not in sys.modules


def describe(error):
    """A failed check brings its own heading, and its frames are all Django's."""
    if type(error).__name__ == "SystemCheckError":
        return str(error)
    return "".join(traceback.format_exception(type(error), error, error.__traceback__))
