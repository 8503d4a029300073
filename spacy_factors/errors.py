"""The product's exceptions. None derives from KeyError, which spaCy reports as "component not initialised"."""


class SpacyFactorsError(Exception):
    """A fault that the user can mend. The message names the bad value, its place and the remedy."""


class ConfigError(SpacyFactorsError, ValueError):
    """A setting or a pipeline's make-up is wrong."""


class InputError(SpacyFactorsError, ValueError):
    """A file or text is missing, damaged or unfit for the job."""


class SourceError(SpacyFactorsError):
    """A remote source refused a request or could not be reached."""


class UnavailableError(SourceError):
    """One source has nothing to give, such as a private subreddit. The run goes on with the others."""


class StoreError(InputError):
    """The store is damaged, busy or out of reach."""


def require_positive(**settings: object) -> None:
    """Check sizes that come from a config, where nothing else does."""
    for name, value in settings.items():
        if not isinstance(value, int) or value < 1:
            raise ConfigError(f"The setting {name} is {value!r}. Set it to a whole number of at least 1.")


def require_share(**settings: float) -> None:
    for name, value in settings.items():
        if not 0 <= value < 1:
            raise ConfigError(f"The setting {name} is {value!r}. Set it to a share from 0 up to, but not including, 1.")
