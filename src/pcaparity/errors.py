"""Every error that pcaparity raises on purpose. A message names the cause and the remedy."""


class PcaparityError(Exception):
    """The base of all our errors."""


class InputError(PcaparityError, ValueError):
    """Data, a result or an option that cannot be used as it is."""


class OptionError(InputError, TypeError):
    """An option that the function does not have."""


class TooLargeError(InputError):
    """A request past a stated limit, or one that cannot fit in memory."""


class OutputError(PcaparityError):
    """A file that cannot be written."""


class RError(PcaparityError):
    """R could not be reached, or answered with an error."""
