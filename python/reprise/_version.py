# The release command writes the wheel's version in place of this file.
__version__ = "0+source"
