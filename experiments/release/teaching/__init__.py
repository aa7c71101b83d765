"""Teach the bundled models: slow teachers label much text, and the small network learns from that.

`prepare` and `adopt` run beside the package. The steps between them run in PyTorch, on a GPU.
"""
