"""The documented home of :func:`train`."""

from wsdg.training.runs import train

__all__ = ["train"]
