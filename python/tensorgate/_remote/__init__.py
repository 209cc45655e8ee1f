"""Transports for URLs and file objects. They fetch and list, and the library judges."""
