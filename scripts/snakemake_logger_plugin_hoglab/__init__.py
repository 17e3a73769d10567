"""`snakemake --logger hoglab`, which `hoglab run` uses. Snakemake finds it by this name."""

import logging

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent


class LogHandler(LogHandlerBase):
    """Hands Snakemake's events, and those of hoglab's rules, to the display."""

    writes_to_stream = has_filter = has_formatter = True
    writes_to_file = needs_rulegraph = False

    def __post_init__(self) -> None:
        # Snakemake imports every plugin as it starts, used or not. Importing hoglab that early
        # would give another checkout's Snakefile the installed code in place of its own.
        from hoglab.terminal.display import Display

        self.display = Display()
        logging.getLogger("hoglab").addHandler(self)
        logging.getLogger("hoglab").setLevel(logging.INFO)

    def emit(self, record: logging.LogRecord) -> None:
        display, facts = self.display, vars(record)
        match facts.get("event"):
            case "studies":
                display.results, display.studies = facts["results"], facts["studies"]
            case "stages":
                display.begin(facts["stages"])
            case LogEvent.JOB_INFO if facts["log"]:
                display.started(facts["jobid"], facts["wildcards"], facts["log"][0])
            case LogEvent.JOB_FINISHED:
                display.finished(facts["job_id"])
            case LogEvent.JOB_ERROR:
                display.failed(facts["jobid"])
            case LogEvent.GROUP_ERROR:
                for job in facts["job_error_info"]:
                    display.failed(job["jobid"], only_with_cause=True)
            case LogEvent.ERROR:
                display.errors.append(record.getMessage())
            case None if record.name == "hoglab" or record.levelno == logging.WARNING:
                display.say(record.getMessage())
            case None if record.getMessage().startswith("Terminating processes"):
                display.was_stopped = True

    def close(self) -> None:
        if self in logging.getLogger("hoglab").handlers:  # Python closes it again at exit.
            logging.getLogger("hoglab").removeHandler(self)
            self.display.close()
        super().close()
