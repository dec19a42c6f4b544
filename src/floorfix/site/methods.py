"""Every `--method`, by name."""

from pkgutil import resolve_name

from floorfix import published
from floorfix.core.errors import FloorfixError
from floorfix.core.method import Method

METHODS = {"default": "floorfix.site.default:DefaultMethod", **published.METHODS}

_EXTRA = ("torch", "torch_geometric", "transformers")


def load_method(name: str) -> type[Method]:
    if name not in METHODS:
        raise FloorfixError(f"there is no method {name!r}; choose from {', '.join(METHODS)}")
    try:
        method: type[Method] = resolve_name(METHODS[name])
    except ModuleNotFoundError as error:
        if error.name not in _EXTRA:
            raise
        raise FloorfixError(
            f"the method {name!r} needs {error.name}: install the `published` extra, "
            'with pip install ".[published]" in a clone of floorfix'
        ) from error
    return method
